surely_stage(value STAGES number)
