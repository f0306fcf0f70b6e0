find_package(Snappy CONFIG REQUIRED)

engram_add_tests(http_tests engram_http engram_remote_write_proto Snappy::snappy)
