find_package(benchmark CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

add_executable(engram_bench main.cc model_bench.cc series.cc stages_bench.cc)
target_link_libraries(engram_bench PRIVATE engram_core benchmark::benchmark hwy::hwy)
