# The Debian packages that `cpack` makes: engram, with the programs and the service, and
# libengram-dev, with the libraries.

# The unit names /usr/bin/engramd, so only the package installs it.
install(FILES deploy/debian/engramd.service DESTINATION /lib/systemd/system
        COMPONENT service EXCLUDE_FROM_ALL)
install(FILES deploy/debian/engramd.env DESTINATION /etc/default RENAME engramd
        COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Engram project")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_COMPONENTS_ALL programs service libraries)
set(CPACK_COMPONENT_PROGRAMS_GROUP server)
set(CPACK_COMPONENT_SERVICE_GROUP server)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME engram)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The engramd server and the engram command.")
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION science)
set(CPACK_DEBIAN_SERVER_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA
     PREPEND ${PROJECT_SOURCE_DIR}/deploy/debian/)

set(CPACK_DEBIAN_LIBRARIES_PACKAGE_NAME libengram-dev)
set(CPACK_DEBIAN_LIBRARIES_DESCRIPTION "The C++ learning and client libraries.")
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_DEPENDS
    "libabsl-dev, libgrpc++-dev, libhwy-dev, libprotobuf-dev, libxxhash-dev, protobuf-compiler-grpc")

include(CPack)
