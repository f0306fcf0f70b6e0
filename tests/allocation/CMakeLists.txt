# A program of its own, because it replaces operator new, as sanitizers do too.
engram_add_tests(allocation_tests engram_core)
