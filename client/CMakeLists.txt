add_subdirectory(lib)
add_subdirectory(files)
add_subdirectory(output)
add_subdirectory(commands)
