find_package(GTest QUIET)
if(NOT GTest_FOUND)
  return()
endif()

# It links neither form of the library, so that a test can choose. List it first:
#   target_link_libraries(my_test paddlet::op_test paddlet::paddlet GTest::gtest_main)
add_library(paddlet_op_test STATIC)
paddlet_sources(paddlet_op_test op_test COLD
  gpu_share.cc gradient_check.cc mirror.cc op_test.cc tensor_match.cc)
add_library(paddlet::op_test ALIAS paddlet_op_test)
set_target_properties(paddlet_op_test PROPERTIES EXPORT_NAME op_test)
target_compile_features(paddlet_op_test PUBLIC cxx_std_20)
target_link_libraries(paddlet_op_test
  PUBLIC GTest::gtest
  PRIVATE $<BUILD_INTERFACE:paddlet_options>)
