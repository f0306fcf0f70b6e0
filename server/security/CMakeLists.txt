find_package(OpenSSL REQUIRED)

add_library(engram_security STATIC security.cc)
target_link_libraries(engram_security PUBLIC engram_convert PRIVATE OpenSSL::SSL)
