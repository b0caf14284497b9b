add_library(test_samples OBJECT
  reference/grid.cc reference/numbers.cc random_program.cc samples.cc)
target_link_libraries(test_samples PRIVATE paddlet_options)
target_compile_options(test_samples PRIVATE -O1)

add_library(gradient_cases OBJECT
  gradients/cases.cc
  gradients/elementwise_cases.cc
  gradients/network_cases.cc
  gradients/shape_cases.cc)
target_link_libraries(gradient_cases PRIVATE paddlet_options)
target_compile_options(gradient_cases PRIVATE -O1)

# One program, so that coverage_test.cc can see every suite.
paddlet_test(operators_test
  reference/elementwise.cc
  reference/operand.cc
  reference/reduce.cc
  checks.cc
  prepared_op.cc
  activation_test.cc
  binary_test.cc
  broadcast_test.cc
  cast_test.cc
  collective_test.cc
  control_test.cc
  coverage_test.cc
  creation_test.cc
  division_test.cc
  edge_cases_test.cc
  gradients/registry_test.cc
  index_test.cc
  linalg_test.cc
  memory_test.cc
  nn/conv_test.cc
  nn/cross_entropy_test.cc
  nn/norm_test.cc
  nn/packing_test.cc
  nn/predictor_test.cc
  nn/resample_test.cc
  nn/rnn_test.cc
  promotion_test.cc
  random_test.cc
  reduce_accuracy_test.cc
  reduce_plan_test.cc
  reduce_test.cc
  shape_test.cc
  slicing_test.cc
  ternary_test.cc
  threading_test.cc
  transcendental_test.cc
  unary_test.cc)
target_link_libraries(operators_test PRIVATE
  gradient_cases test_samples paddlet::op_test paddlet_static)

paddlet_test(passes_test
  passes/fusion_test.cc
  passes/generated_loops_test.cc
  passes/memory_plan_test.cc
  passes/random_programs_test.cc
  passes/rewrites_test.cc)
target_link_libraries(passes_test PRIVATE test_samples paddlet::op_test paddlet_static)

# Built as an op author's test would be, on the shared library.
add_executable(harness_test harness_test.cc)
target_link_libraries(harness_test PRIVATE
  paddlet::op_test paddlet::paddlet paddlet_options GTest::gtest_main)
target_compile_options(harness_test PRIVATE -O1)
set_target_properties(harness_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
gtest_discover_tests(harness_test DISCOVERY_MODE PRE_TEST)

add_subdirectory(cuda)
add_subdirectory(internals)
