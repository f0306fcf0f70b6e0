find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(engram ${sources})
target_link_libraries(engram PRIVATE engram_output engram_client engram_convert CLI11::CLI11
                                     absl::cleanup absl::flat_hash_map absl::str_format)
target_compile_definitions(engram PRIVATE ENGRAM_VERSION="${PROJECT_VERSION}")
