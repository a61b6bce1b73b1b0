# One program holds all the test cases, so that Catch2's header is compiled only a few times.
find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz/[^/]*$")
add_executable(surely_tests ${sources})
target_include_directories(surely_tests PRIVATE .)
target_link_libraries(surely_tests PRIVATE
  surely_driver surely::surely Catch2::Catch2WithMain fmt::fmt Boost::headers nlohmann_json::nlohmann_json)
target_compile_options(surely_tests PRIVATE -O0)
surely_compile_options(surely_tests)

# Those in app/ drive the built program, as a user would.
add_dependencies(surely_tests surely_app)
target_compile_definitions(surely_tests PRIVATE
  SURELY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SURELY_PROGRAM_DIR="$<TARGET_FILE_DIR:surely_app>")

set(SURELY_TEST_CASES "" CACHE STRING "A Catch2 filter for the test cases that CTest runs")
catch_discover_tests(surely_tests TEST_SPEC ${SURELY_TEST_CASES})

add_test(NAME package COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
  "-DGENERATOR=${CMAKE_GENERATOR}" -DCOMPILER=${CMAKE_CXX_COMPILER}
  "-DFLAGS=${CMAKE_CXX_FLAGS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/package.cmake)
if(TARGET surely_mpi)
  add_test(NAME ranks COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:surely_app> -DMPIEXEC=${MPIEXEC_EXECUTABLE}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/ranks.cmake)
endif()
add_test(NAME threads COMMAND surely_app check --threads 4 --samples 20000 monty-hall craps boy-or-girl)
add_test(NAME threads_in_one_run COMMAND surely_app run max-of-rolls --threads 4 --samples 30000)
add_test(NAME threads_in_a_sweep COMMAND surely_app sweep birthday n=2..9 --threads 4 --samples 20000)
add_test(NAME threads_in_the_solver COMMAND surely_app run --only exact --threads 4
  -e "P((lambda f: f(f(f(die(1499)))))(lambda x: x * die(60) % 1499) < 9)")
set_tests_properties(threads threads_in_one_run threads_in_a_sweep threads_in_the_solver PROPERTIES LABELS threads)

# Built only by ./dev fuzz, with Clang.
add_executable(fuzz_lowering EXCLUDE_FROM_ALL fuzz/lowering.cpp)
target_link_libraries(fuzz_lowering PRIVATE surely_lower ${SURELY_LIBFUZZER})
surely_compile_options(fuzz_lowering)

# The test `package` builds this against the installed library. It is listed here so that lint covers it.
add_executable(library_example EXCLUDE_FROM_ALL ../examples/library/main.cpp)
target_link_libraries(library_example PRIVATE surely::surely)
