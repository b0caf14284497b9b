target_sources(paddlet_objects PRIVATE ops.cc program.cc)
