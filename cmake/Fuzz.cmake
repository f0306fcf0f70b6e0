# engram_add_fuzzer(NAME SOURCE [LIBRARY...]) builds a libFuzzer program when ENGRAM_FUZZ is on,
# with a short seeded run of it as a test labelled "fuzz". Set NAME_RUNS first to change the
# number of runs, and NAME_ARGS to pass more flags or corpus folders.
function(engram_add_fuzzer name source)
  if(NOT ENGRAM_FUZZ)
    return()
  endif()
  if(NOT DEFINED ${name}_RUNS)
    set(${name}_RUNS 2000)
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
  add_test(NAME ${name}
           COMMAND ${name} -seed=1 -runs=${${name}_RUNS} -max_total_time=20 ${${name}_ARGS})
  set_tests_properties(${name} PROPERTIES LABELS fuzz)
endfunction()

add_custom_target(fuzzers)
