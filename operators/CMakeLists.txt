target_sources(paddlet_objects PRIVATE builtin_ops.cc)
