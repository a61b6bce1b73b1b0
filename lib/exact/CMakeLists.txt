surely_stage(exact STAGES ir LIBRARIES surely::flint Eigen3::Eigen Boost::headers Threads::Threads)

# GCC gives this for any move of Boost's small_vector.
target_compile_options(surely_exact PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
