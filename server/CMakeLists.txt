add_subdirectory(security)
add_subdirectory(storage)
add_subdirectory(runtime)
