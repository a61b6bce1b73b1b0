surely_stage(sample STAGES ir LIBRARIES hwy::hwy Eigen3::Eigen Threads::Threads)
target_include_directories(surely_sample SYSTEM PRIVATE ${SURELY_PCG_INCLUDE})

# The simplest kernels are plain loops, left to the compiler to vectorise. These flags change no result.
set_source_files_properties(kernels/kernels.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<NOT:$<CONFIG:None>>:-O3>;-fno-math-errno;-fno-trapping-math" SKIP_UNITY_BUILD_INCLUSION ON)
