surely_stage(compare STAGES exact sample LIBRARIES Boost::headers)
