cmake_minimum_required(VERSION 3.25)
project(surely VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Answers a probability question twice: exactly and by simulation")

option(SURELY_TESTS "Build the tests" OFF)
option(SURELY_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Compiling many files as one makes a clean build about three times as fast.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 70)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/stage.cmake)

foreach(stage diagnostic number value syntax ir lower exact sample compare report driver surely)
  add_subdirectory(lib/${stage})
endforeach()
add_subdirectory(scenarios)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(app)
  add_subdirectory(bench)
  include(cmake/package.cmake)
endif()

if(SURELY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
