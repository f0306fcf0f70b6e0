engram_add_tests(storage_tests engram_runtime PkgConfig::rocksdb)
target_compile_definitions(storage_tests PRIVATE
                           ENGRAM_STORE_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/samples/format-1")
set_target_properties(storage_tests PROPERTIES UNITY_BUILD ON)
