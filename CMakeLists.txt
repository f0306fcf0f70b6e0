cmake_minimum_required(VERSION 3.25)
project(Engram VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Online forecasts and anomaly alerts from Hierarchical Temporal Memory")

option(ENGRAM_BUILD_TESTS "Build the tests and benchmarks" ON)
option(ENGRAM_CORE_ONLY "Build the learning library alone, without gRPC or storage" OFF)
option(ENGRAM_FUZZ "Build the libFuzzer programs (needs Clang)" OFF)
set(ENGRAM_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

include(cmake/Compiler.cmake)

find_package(absl CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(core)
if(NOT ENGRAM_CORE_ONLY)
  add_subdirectory(proto)
  add_subdirectory(web)
  add_subdirectory(client)
  add_subdirectory(server)
endif()

include(cmake/Install.cmake)

if(ENGRAM_BUILD_TESTS)
  enable_testing()
  include(cmake/Fuzz.cmake)
  add_subdirectory(tests)
endif()
