find_package(FastFloat CONFIG REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(engram_files STATIC ${sources})
target_link_libraries(engram_files
  PUBLIC engram_core
  PRIVATE ${CSV_LIBRARY} FastFloat::fast_float absl::str_format)
