add_subdirectory(security)
add_subdirectory(storage)
add_subdirectory(runtime)
add_subdirectory(metrics)
add_subdirectory(http)
add_subdirectory(grpc)
add_subdirectory(cluster)

find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

add_executable(engramd flags.cc main.cc)
target_compile_definitions(engramd PRIVATE ENGRAM_VERSION="${PROJECT_VERSION}")
target_link_libraries(engramd PRIVATE engram_cluster engram_grpc engram_http CLI11::CLI11 spdlog::spdlog)
