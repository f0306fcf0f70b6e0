find_package(hwy CONFIG REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(engram_core STATIC ${sources})
target_include_directories(engram_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(engram_core PUBLIC cxx_std_20)
# Fused multiply-adds round differently, and results must be the same on every CPU.
target_compile_options(engram_core PRIVATE -ffp-contract=off -fno-math-errno
                       $<$<CONFIG:Release>:-O3>)
target_link_libraries(engram_core
  PUBLIC absl::inlined_vector absl::statusor absl::strings absl::time
  PRIVATE hwy::hwy PkgConfig::xxhash)

# Highway compiles these files once for each instruction set, by including them again.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernels.cc)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
