cmake_minimum_required(VERSION 3.25)
project(example LANGUAGES CXX)

# Use the installed library, or give -DSURELY_URL=... to build it from a git repository.
if(SURELY_URL)
  include(FetchContent)
  FetchContent_Declare(surely GIT_REPOSITORY ${SURELY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(surely)
else()
  find_package(surely 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE surely::surely)
