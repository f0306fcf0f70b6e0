# Builds the files of the page and the chart into a library, so that a binary needs none beside it.

set(assets
  chart.css=chart.css
  chart.js=chart.js
  icon.svg=icon.svg
  page.css=page.css
  page.html=page.html
  page.js=page.js
  uplot.css=third_party/uplot/uPlot.min.css
  uplot.js=third_party/uplot/uPlot.iife.min.js)

set(entries "")
foreach(asset IN LISTS assets)
  string(REPLACE "=" ";" asset ${asset})
  list(GET asset 0 name)
  list(GET asset 1 path)
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"engram_asset(${text})engram_asset\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
file(CONFIGURE OUTPUT include/web/assets.inc CONTENT "@entries@" @ONLY)

add_library(engram_web STATIC assets.cc)
target_include_directories(engram_web PUBLIC ${PROJECT_SOURCE_DIR}
                                      PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
