add_library(test_samples OBJECT)
paddlet_test_sources(test_samples
  reference/grid.cc reference/numbers.cc common/samples.cc)
target_link_libraries(test_samples PRIVATE paddlet_options)

add_library(op_records OBJECT)
paddlet_test_sources(op_records
  common/elementwise_record.cc
  common/op_record.cc
  common/op_sample.cc
  common/random_program.cc
  common/sample_program.cc
  records/activations.cc
  records/control.cc
  records/creation.cc
  records/elementwise.cc
  records/index.cc
  records/math.cc
  records/nn.cc
  records/resize.cc
  records/shape.cc
  records/slices.cc
  records/windows.cc
  reference/operand.cc
  reference/rows.cc)
paddlet_sources(op_records records_of_composites COLD
  records/channels.cc
  records/formulas.cc
  records/linalg.cc
  records/losses.cc
  records/order.cc
  records/patches.cc
  records/quantize.cc
  records/rearrange.cc
  records/scatter.cc
  records/statistics.cc)
paddlet_sources(op_records records_of_segments COLD
  records/anchors.cc
  records/boxes.cc
  records/proposals.cc
  records/recurrent.cc
  records/sampling.cc
  records/sequence.cc
  records/suppression.cc
  records/tagging.cc)
target_link_libraries(op_records PRIVATE paddlet_options)

# The emulated GPU runs these too.
add_library(operator_tests OBJECT)
target_link_libraries(operator_tests PRIVATE paddlet_options)
paddlet_test_sources(operator_tests
  common/checks.cc
  common/prepared_op.cc
  nn/activation_test.cc
  math/binary_test.cc
  engines/broadcast_test.cc
  math/cast_test.cc
  collective/collective_test.cc
  control/array_test.cc
  control/control_flow_test.cc
  control/control_test.cc
  control/shape_ops_test.cc
  creation/creation_test.cc
  math/division_test.cc
  math/edge_cases_test.cc
  index/index_test.cc
  index/sort_test.cc
  math/matmul_test.cc
  engines/memory_test.cc
  nn/conv_test.cc
  nn/cross_entropy_test.cc
  nn/norm_test.cc
  nn/attention_test.cc
  nn/chain_test.cc
  nn/kept_weights_test.cc
  nn/narrow_weights_test.cc
  nn/packing_test.cc
  nn/epilogue_test.cc
  nn/channels_last_test.cc
  nn/predictor_test.cc
  nn/pool_test.cc
  nn/resize_test.cc
  nn/rnn_test.cc
  engines/promotion_test.cc
  random/random_test.cc
  math/reduce_accuracy_test.cc
  engines/reduce_plan_test.cc
  math/reduce_test.cc
  math/cumsum_test.cc
  math/solve_test.cc
  math/squares_test.cc
  shape/shape_test.cc
  shape/slicing_test.cc
  suites/coverage_test.cc
  suites/fusion_test.cc
  suites/gradient_test.cc
  suites/import_test.cc
  suites/pir_writer.cc
  suites/value_test.cc
  math/ternary_test.cc
  engines/threading_test.cc
  math/transcendental_test.cc
  math/unary_test.cc)
paddlet_test(operators_test)
target_link_libraries(operators_test PRIVATE
  operator_tests op_records test_samples paddlet::op_test paddlet_static)

paddlet_test(passes_test
  passes/fusion_test.cc
  passes/generated_loops_test.cc
  passes/memory_plan_test.cc
  passes/random_programs_test.cc
  passes/rewrites_test.cc)
target_link_libraries(passes_test PRIVATE op_records test_samples paddlet::op_test paddlet_static)

add_executable(write_samples suites/write_samples.cc)
target_link_libraries(write_samples PRIVATE
  op_records test_samples paddlet_static paddlet_options GTest::gtest)
set_target_properties(write_samples PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# These register ops, which the tests of the whole registry must not see.
paddlet_test(custom_ops_test
  nn/window_ranks_test.cc
  passes/custom_ops_test.cc)
target_link_libraries(custom_ops_test PRIVATE test_samples paddlet::op_test paddlet_static)

# Built as an op author's test would be, on the shared library.
add_executable(harness_test)
paddlet_test_sources(harness_test harness_test.cc)
target_link_libraries(harness_test PRIVATE
  paddlet::op_test paddlet::paddlet paddlet_options GTest::gtest_main)
set_target_properties(harness_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
gtest_discover_tests(harness_test DISCOVERY_MODE PRE_TEST)

add_subdirectory(cuda)
add_subdirectory(internals)
