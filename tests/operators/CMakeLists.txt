add_executable(harness_test harness_test.cc)
target_link_libraries(harness_test PRIVATE
  paddlet::op_test paddlet::paddlet paddlet_options GTest::gtest_main)
target_compile_options(harness_test PRIVATE -O1)
set_target_properties(harness_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
gtest_discover_tests(harness_test DISCOVERY_MODE PRE_TEST)
