engram_add_tests(client_tests engram_output absl::str_format)
