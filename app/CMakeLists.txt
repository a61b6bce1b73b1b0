find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(surely_app ${sources})
set_target_properties(surely_app PROPERTIES OUTPUT_NAME surely RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(surely_app PRIVATE surely_driver CLI11::CLI11 fmt::fmt)
surely_compile_options(surely_app)
# CLI11 is slow to optimise in full. With no optimising, the linker could give the whole program this file's slow
# copies of the standard library's templates.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Release>,-O1,-O0>
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS SURELY_VERSION="${PROJECT_VERSION}")

# Under mpirun the program loads this module, from beside itself or from where it is installed.
target_link_libraries(surely_app PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(surely_app PROPERTIES
  BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/surely)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(surely_mpi MODULE mpi/module.cpp)
  set_target_properties(surely_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(surely_mpi PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(surely_mpi PRIVATE MPI::MPI_CXX)
  surely_compile_options(surely_mpi)
  add_dependencies(surely_app surely_mpi)
  install(TARGETS surely_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/surely COMPONENT mpi)
endif()
