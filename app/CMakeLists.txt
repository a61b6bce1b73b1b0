find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(surely_app ${sources})
set_target_properties(surely_app PROPERTIES OUTPUT_NAME surely RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(surely_app PRIVATE surely_driver CLI11::CLI11 fmt::fmt)
surely_compile_options(surely_app)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS SURELY_VERSION="${PROJECT_VERSION}")
