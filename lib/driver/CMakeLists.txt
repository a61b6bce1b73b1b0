surely_stage(driver STAGES lower compare report LIBRARIES Threads::Threads)
