engram_add_fuzzer(config_fuzzer config_fuzzer.cc engram_core)
engram_add_fuzzer(snapshot_fuzzer snapshot_fuzzer.cc engram_core)

set(reader_fuzzer_ARGS -dict=${CMAKE_CURRENT_SOURCE_DIR}/reader_fuzzer.dict)
engram_add_fuzzer(reader_fuzzer reader_fuzzer.cc engram_output)
