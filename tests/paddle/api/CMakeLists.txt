paddlet_test(api_test
  arrays_test.cc
  builder_test.cc
  c_api_test.cc
  composite_test.cc
  eager_test.cc
  gradients_test.cc
  ops_test.cc
  program_test.cc
  training_test.cc
  ../../scratch.cc)
target_link_libraries(api_test PRIVATE test_samples paddlet::op_test paddlet_static)
