# Finds the libraries, and makes a target for each one that ships no CMake configuration.
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost REQUIRED CONFIG)
find_package(hwy REQUIRED)
find_path(SURELY_PCG_INCLUDE pcg_random.hpp REQUIRED)

find_library(SURELY_FLINT flint REQUIRED)
find_library(SURELY_GMP gmp REQUIRED)
find_library(SURELY_ARB flint-arb) # part of FLINT itself from version 3
if(NOT TARGET surely::flint)
  add_library(surely::flint INTERFACE IMPORTED)
  target_link_libraries(surely::flint INTERFACE $<$<BOOL:${SURELY_ARB}>:${SURELY_ARB}> ${SURELY_FLINT} ${SURELY_GMP})
endif()
