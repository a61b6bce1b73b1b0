# One program for each folder: test_exact holds tests/exact/*.cpp, and links that stage.
find_package(Catch2 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC SURELY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC surely_lower Catch2::Catch2 fmt::fmt Boost::headers)
surely_compile_options(test_support)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

function(surely_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
    target_compile_options(test_${folder} PRIVATE -O0)
    surely_compile_options(test_${folder})
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endfunction()

foreach(stage number value syntax ir lower exact sample)
  surely_tests(${stage} surely_${stage})
endforeach()
foreach(folder compare report driver agreement models)
  surely_tests(${folder} surely_driver nlohmann_json::nlohmann_json)
endforeach()

# These drive the built program, as a user would.
surely_tests(app surely::surely nlohmann_json::nlohmann_json)
add_dependencies(test_app surely_app)
target_compile_definitions(test_app PRIVATE SURELY_PROGRAM_DIR="$<TARGET_FILE_DIR:surely_app>")

add_test(NAME package COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSOURCE=${PROJECT_SOURCE_DIR}
  "-DGENERATOR=${CMAKE_GENERATOR}" -DCOMPILER=${CMAKE_CXX_COMPILER}
  "-DFLAGS=${CMAKE_CXX_FLAGS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/package.cmake)
if(TARGET surely_mpi)
  add_test(NAME ranks COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:surely_app> -DMPIEXEC=${MPIEXEC_EXECUTABLE}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/ranks.cmake)
endif()
add_test(NAME threads COMMAND surely_app check --threads 4 --samples 200000 monty-hall craps birthday boy-or-girl)
add_test(NAME threads_in_one_run COMMAND surely_app run max-of-rolls --threads 4 --samples 500000)
add_test(NAME threads_in_a_sweep COMMAND surely_app sweep birthday n=2..9 --threads 4 --samples 20000)
set_tests_properties(threads threads_in_one_run threads_in_a_sweep PROPERTIES LABELS threads)

# Built only by ./dev fuzz, with Clang.
add_executable(fuzz_lowering EXCLUDE_FROM_ALL fuzz/lowering.cpp)
target_link_libraries(fuzz_lowering PRIVATE surely_lower ${SURELY_LIBFUZZER})
surely_compile_options(fuzz_lowering)

# The test `package` builds this against the installed library. It is listed here so that lint covers it.
add_executable(library_example EXCLUDE_FROM_ALL ../examples/library/main.cpp)
target_link_libraries(library_example PRIVATE surely::surely)
