surely_stage(number STAGES diagnostic LIBRARIES surely::flint Boost::headers)
