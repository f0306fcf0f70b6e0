find_package(spdlog CONFIG REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(engram_runtime STATIC ${sources})
target_link_libraries(engram_runtime
  PUBLIC engram_convert engram_core engram_proto engram_storage
  PRIVATE engram_storage_proto absl::btree absl::flat_hash_map PkgConfig::xxhash spdlog::spdlog
          Threads::Threads)
# Each of these small files would otherwise parse the same large protobuf headers.
set_target_properties(engram_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)

# Replies and models are made on one thread and freed on another, which glibc's allocator does
# slowly, and it cannot be asked cheaply to give memory back.
if(NOT ENGRAM_SANITIZE AND NOT ENGRAM_FUZZ)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(engram_runtime PRIVATE PkgConfig::jemalloc)
  target_compile_definitions(engram_runtime PRIVATE ENGRAM_JEMALLOC)
endif()
