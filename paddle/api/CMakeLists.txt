target_sources(paddlet_objects PRIVATE ops.cc predictor.cc program.cc)
