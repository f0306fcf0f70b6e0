if(ENGRAM_FUZZ)
  # Tracing each comparison in the model's inner loops is slow, and guides nothing.
  target_compile_options(engram_core PRIVATE -fno-sanitize-coverage=trace-cmp)
endif()

# Their inputs are lists of choices, and need their full length from the start.
foreach(name config_fuzzer snapshot_fuzzer)
  set(${name}_ARGS -len_control=0 -max_len=512)
  engram_add_fuzzer(${name} ${name}.cc engram_core)
endforeach()

set(reader_fuzzer_ARGS -dict=${CMAKE_CURRENT_SOURCE_DIR}/reader_fuzzer.dict)
engram_add_fuzzer(reader_fuzzer reader_fuzzer.cc engram_output)
