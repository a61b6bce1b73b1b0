surely_stage(ir STAGES value)
