surely_stage(lower STAGES syntax ir)
