find_package(OpenSSL REQUIRED)
find_package(Snappy CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_library(engram_http STATIC
  cross_site.cc http_server.cc json_api.cc json_printer.cc listener.cc remote_write.cc routes.cc
  series.cc)
target_link_libraries(engram_http
  PUBLIC engram_metrics engram_runtime engram_security
  PRIVATE absl::flat_hash_map absl::str_format engram_convert engram_remote_write_proto engram_web
          OpenSSL::SSL PkgConfig::httplib PkgConfig::xxhash Snappy::snappy)
