# Three MPI ranks must print one report, with the same numbers as one process.
set(ENV{OMPI_ALLOW_RUN_AS_ROOT} 1)
set(ENV{OMPI_ALLOW_RUN_AS_ROOT_CONFIRM} 1)
set(run ${PROGRAM} run pi-darts --samples 3e7 --threads 1 --format json)
execute_process(COMMAND ${run} OUTPUT_VARIABLE alone COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${MPIEXEC} --oversubscribe -n 3 ${run} OUTPUT_VARIABLE together COMMAND_ERROR_IS_FATAL ANY)

foreach(report alone together)
  string(REGEX REPLACE "\"seconds\": ?[-+.e0-9]+" "" ${report} "${${report}}")
endforeach()
if(NOT alone MATCHES "agree" OR NOT alone STREQUAL together)
  message(FATAL_ERROR "One process printed:\n${alone}\nThree printed:\n${together}")
endif()
