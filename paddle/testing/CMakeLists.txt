# The checks that the C++ and Python forms of OpTest share.
add_library(paddlet_op_checks OBJECT)
paddlet_sources(paddlet_op_checks op_checks COLD
  gradient_check.cc mirror.cc mismatch.cc output_check.cc test_program.cc)
target_link_libraries(paddlet_op_checks PRIVATE paddlet_options)

find_package(GTest QUIET)
if(NOT GTest_FOUND)
  return()
endif()

# It links neither form of the library, so that a test can choose. List it first:
#   target_link_libraries(my_test paddlet::op_test paddlet::paddlet GTest::gtest_main)
add_library(paddlet_op_test STATIC)
paddlet_sources(paddlet_op_test op_test COLD
  gpu_share.cc op_test.cc tensor_match.cc)
target_sources(paddlet_op_test PRIVATE $<TARGET_OBJECTS:paddlet_op_checks>)
add_library(paddlet::op_test ALIAS paddlet_op_test)
set_target_properties(paddlet_op_test PROPERTIES EXPORT_NAME op_test)
target_compile_features(paddlet_op_test PUBLIC cxx_std_20)
target_link_libraries(paddlet_op_test
  PUBLIC GTest::gtest
  PRIVATE $<BUILD_INTERFACE:paddlet_options>)
