add_executable(engram_experiment experiment.cc)
target_link_libraries(engram_experiment PRIVATE engram_core)

add_test(NAME papers_quick
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.py --quick --out ${CMAKE_CURRENT_BINARY_DIR}/quick
                 --program $<TARGET_FILE:engram_experiment>)
set_tests_properties(papers_quick PROPERTIES LABELS papers ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
