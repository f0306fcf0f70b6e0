# What `cmake --install` installs. The component "programs" is engramd and engram; "libraries" is
# what another project finds with find_package(Engram).

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/engram)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Engram)

# Exports each target engram_X as Engram::X.
function(engram_export part)
  foreach(target IN LISTS ARGN)
    string(REPLACE engram_ "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS ${ARGN} EXPORT ${part} COMPONENT libraries INCLUDES DESTINATION ${header_dir})
  install(EXPORT ${part} NAMESPACE Engram:: DESTINATION ${package_dir} FILE Engram-${part}.cmake
          COMPONENT libraries)
endfunction()

engram_export(core engram_core)
install(DIRECTORY core DESTINATION ${header_dir} COMPONENT libraries FILES_MATCHING PATTERN *.h)

configure_package_config_file(cmake/EngramConfig.cmake.in EngramConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(EngramConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/EngramConfig.cmake
              ${PROJECT_BINARY_DIR}/EngramConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT libraries)

if(ENGRAM_CORE_ONLY)
  return()
endif()

engram_export(client engram_client engram_convert engram_proto engram_proto_grpc engram_rpc)
install(FILES client/lib/client.h client/lib/writer.h DESTINATION ${header_dir}/client/lib
        COMPONENT libraries)
install(FILES proto/convert.h proto/rules.h proto/transport.h DESTINATION ${header_dir}/proto
        COMPONENT libraries)
install(DIRECTORY proto/engram/v1 ${PROJECT_BINARY_DIR}/generated/engram/v1
        DESTINATION ${header_dir}/engram COMPONENT libraries
        FILES_MATCHING PATTERN *.h PATTERN *.proto)

install(TARGETS engram engramd COMPONENT programs)
install(DIRECTORY deploy/grafana/dashboards DESTINATION ${CMAKE_INSTALL_DATADIR}/engram
        COMPONENT programs)
install(FILES deploy/prometheus/rules.yml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/engram COMPONENT programs)
install(FILES web/third_party/uplot/LICENSE RENAME LICENSE.uplot
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/engram COMPONENT programs)

include(cmake/Package.cmake)
