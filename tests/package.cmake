# Installs the build, then runs the installed program, and builds and runs examples/library against it.
set(scratch ${BUILD}/tests/package)
file(REMOVE_RECURSE ${scratch})

function(expect pattern)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT status EQUAL 0 OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN} gave status ${status}:\n${output}")
  endif()
endfunction()

expect("bin/surely" ${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/prefix)
expect("2/3" ${scratch}/prefix/bin/surely run monty-hall --only exact)
expect("Generating done" ${CMAKE_COMMAND} -S ${SOURCE}/examples/library -B ${scratch}/example -G ${GENERATOR}
  -DCMAKE_PREFIX_PATH=${scratch}/prefix -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_FLAGS=${FLAGS})
expect("example" ${CMAKE_COMMAND} --build ${scratch}/example)
expect("^six = 671/1296, agree\n$" ${scratch}/example/example)
