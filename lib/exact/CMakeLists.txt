surely_stage(exact STAGES ir LIBRARIES surely::flint Eigen3::Eigen Boost::headers Threads::Threads)
