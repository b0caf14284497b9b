# With the op tests, so that the GPU bundle carries the library once less.
paddlet_test_sources(operator_tests
  exprs.cc
  generated_kernel_test.cc
  geometry_test.cc
  gpu_executor_test.cc
  gpu_index_test.cc
  gpu_layers_test.cc
  gpu_memory_test.cc
  gpu_replay_test.cc
  gpu_training_test.cc
  nvrtc_test.cc)
