# These link no gRPC and use no RocksDB, so that ThreadSanitizer sees every lock.
engram_add_tests(runtime_tests engram_runtime)
set_target_properties(runtime_tests PROPERTIES UNITY_BUILD ON)
