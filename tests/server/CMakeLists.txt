add_subdirectory(http)
add_subdirectory(runtime)
add_subdirectory(storage)
