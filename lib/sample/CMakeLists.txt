surely_stage(sample STAGES ir LIBRARIES hwy::hwy Eigen3::Eigen Boost::headers Threads::Threads)
