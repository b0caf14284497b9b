paddlet_test(stress_test
  fuzz_replay_test.cc
  hostile_ops_test.cc
  large_test.cc
  limits_test.cc
  op_call.cc
  op_mutator.cc
  ../scratch.cc)
target_link_libraries(stress_test PRIVATE
  fuzz_targets op_records test_samples paddlet::op_test paddlet_static)
target_compile_definitions(stress_test PRIVATE PADDLET_TESTS="${PROJECT_SOURCE_DIR}/tests")

# Apart, since it replaces operator new.
paddlet_test(allocation_failure_test allocation_failure_test.cc)
target_link_libraries(allocation_failure_test PRIVATE test_samples paddlet::op_test paddlet_static)
