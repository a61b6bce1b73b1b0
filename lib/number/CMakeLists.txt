surely_stage(number STAGES diagnostic LIBRARIES surely::flint)
