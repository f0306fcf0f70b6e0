file(READ report.js script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.js)
file(CONFIGURE OUTPUT include/client/output/report.js.inc
     CONTENT "R\"engram_script(@script@)engram_script\"" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(engram_output STATIC ${sources})
target_include_directories(engram_output PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(engram_output PUBLIC engram_files PRIVATE engram_web absl::str_format)
