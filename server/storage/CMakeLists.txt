pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET GLOBAL rocksdb)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_library(engram_storage STATIC rocks_store.cc snapshot_files.cc store.cc)
target_include_directories(engram_storage PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(engram_storage
  PUBLIC absl::statusor
  PRIVATE absl::flat_hash_set absl::strings PkgConfig::rocksdb PkgConfig::xxhash)
