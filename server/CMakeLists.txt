add_subdirectory(security)
