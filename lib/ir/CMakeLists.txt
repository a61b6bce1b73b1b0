surely_stage(ir STAGES value)
target_link_libraries(surely_ir PUBLIC absl::inlined_vector)
