surely_stage(syntax STAGES value)
