# The flags of all the project's code. Without -ffp-contract=off, results would depend on the processor's FMA.
function(surely_compile_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
    $<$<BOOL:${SURELY_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict) # GCC 12 gives it for plain uses of std::string.
  endif()
endfunction()

# surely_stage(NAME [STAGES ...] [LIBRARIES ...]) builds every source in the current folder as surely_NAME.
function(surely_stage name)
  cmake_parse_arguments(PARSE_ARGV 1 uses "" "" "STAGES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(surely_${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY SURELY_STAGES surely_${name})
  list(TRANSFORM uses_STAGES PREPEND surely_)
  target_include_directories(surely_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
  target_link_libraries(surely_${name} PUBLIC ${uses_STAGES} PRIVATE fmt::fmt ${uses_LIBRARIES})
  surely_compile_options(surely_${name})
endfunction()
