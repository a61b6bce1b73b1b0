# The benchmarks' own programs. They are built on request, and listed here so that lint covers them too.
add_executable(random_stream EXCLUDE_FROM_ALL sampler/random_stream.cpp)
target_link_libraries(random_stream PRIVATE surely_sample)
surely_compile_options(random_stream)

add_executable(scalar_peers EXCLUDE_FROM_ALL sampler/scalar.cpp sampler/untuned.cpp
  sampler/students/collections.cpp sampler/students/games.cpp sampler/students/processes.cpp)
set_target_properties(scalar_peers PROPERTIES UNITY_BUILD OFF)
surely_compile_options(scalar_peers)

add_executable(library_calls EXCLUDE_FROM_ALL commands/library.cpp)
target_link_libraries(library_calls PRIVATE surely::surely)
surely_compile_options(library_calls)
