# Installation, and Debian packages: surely (the program), libsurely-dev (the library) and, if MPI was found,
# surely-mpi.
include(CMakePackageConfigHelpers)

install(TARGETS surely_app COMPONENT program)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT program)
install(DIRECTORY docs scenarios TYPE DOC COMPONENT program PATTERN CMakeLists.txt EXCLUDE)

get_property(stages GLOBAL PROPERTY SURELY_STAGES)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/surely)
install(TARGETS ${stages} EXPORT surely-targets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/surely COMPONENT library)
install(EXPORT surely-targets NAMESPACE surely:: DESTINATION ${config_folder} COMPONENT library)
install(FILES lib/surely/surely.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/surely COMPONENT library)
write_basic_package_version_file(surely-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/surely-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/surely-config-version.cmake
  DESTINATION ${config_folder} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The surely project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME surely)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The command-line program, with its scenarios and manual.")
set(CPACK_DEBIAN_MPI_PACKAGE_NAME surely-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "surely (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The module that lets mpirun share the sampler's work among machines.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsurely-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static library, its header and its CMake package.")
set(library_needs libabsl-dev libflint-dev libfmt-dev libhwy-dev libeigen3-dev libboost-dev libpcg-cpp-dev
  nlohmann-json3-dev)
if(SURELY_ARB)
  list(APPEND library_needs libflint-arb-dev)
endif()
list(JOIN library_needs ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)
include(CPack)
