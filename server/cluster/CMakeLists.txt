find_package(spdlog CONFIG REQUIRED)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)

# The PostgreSQL store is built here, so that the runtime and its tests need no libpq.
file(GLOB sources CONFIGURE_DEPENDS *.cc ../storage/postgres_*.cc)
add_library(engram_cluster STATIC ${sources})
target_link_libraries(engram_cluster
  PUBLIC engram_runtime engram_security
  PRIVATE engram_peer_grpc PkgConfig::libpq spdlog::spdlog)
set_target_properties(engram_cluster PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
