find_package(prometheus-cpp CONFIG REQUIRED)

add_library(engram_metrics STATIC metrics.cc model_families.cc server_families.cc)
target_link_libraries(engram_metrics PUBLIC engram_runtime PRIVATE prometheus-cpp::core)
