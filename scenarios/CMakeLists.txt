# Compiles each TOPIC/NAME.prob into the driver, so that the program needs no files beside it.
file(GLOB models RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.prob)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models})

set(entries "")
foreach(model IN LISTS models)
  cmake_path(GET model PARENT_PATH topic)
  cmake_path(GET model STEM name)
  file(READ ${model} text)
  string(APPEND entries "{\"${topic}\", \"${name}\", R\"model(${text})model\"},\n")
endforeach()
file(CONFIGURE OUTPUT scenario_entries.inc CONTENT "@entries@" @ONLY)
set_source_files_properties(${PROJECT_SOURCE_DIR}/lib/driver/scenarios.cpp TARGET_DIRECTORY surely_driver
  PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
