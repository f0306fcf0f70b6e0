find_package(hwy CONFIG REQUIRED)

engram_add_tests(core_tests engram_core hwy::hwy)
