find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

# engram_add_tests(NAME [LIBRARY...]) builds every .cc file at or below the calling folder into
# one GoogleTest program.
function(engram_add_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock_main rapidcheck)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS ${name} ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(core)
if(NOT ENGRAM_SANITIZE AND NOT ENGRAM_FUZZ)
  add_subdirectory(allocation)
endif()
if(NOT ENGRAM_CORE_ONLY)
  add_subdirectory(api)
  add_subdirectory(client)
  add_subdirectory(server)
  add_subdirectory(fuzz)
endif()
add_subdirectory(papers)
add_subdirectory(bench)
