# What find_package(surely) reads. It gives the target surely::surely.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/surely-targets.cmake)
