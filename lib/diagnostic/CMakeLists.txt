surely_stage(diagnostic LIBRARIES Threads::Threads)
