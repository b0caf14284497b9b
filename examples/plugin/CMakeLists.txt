# A project of its own, which sees only an installed Paddlet:
#
#   cmake -S examples/plugin -B build/plugin && cmake --build build/plugin
#   ctest --test-dir build/plugin
#   paddlet bench examples/plugin/program.json x=1000 --plugin=build/plugin/cube.so

cmake_minimum_required(VERSION 3.25)
project(cube LANGUAGES CXX)

find_package(paddlet REQUIRED OPTIONAL_COMPONENTS op_test)

add_library(cube MODULE cube_op.cc)
set_target_properties(cube PROPERTIES PREFIX "")
target_link_libraries(cube PRIVATE paddlet::paddlet)
paddlet_op_sources(cube cube_op.cc)

# It has no kernel, so it needs no nvcc.
add_library(clip_by_norm MODULE clip_by_norm_op.cc)
set_target_properties(clip_by_norm PROPERTIES PREFIX "")
target_link_libraries(clip_by_norm PRIVATE paddlet::paddlet)

if(TARGET paddlet::op_test)
  enable_testing()
  add_executable(cube_test cube_test.cc)
  target_link_libraries(cube_test PRIVATE paddlet::op_test paddlet::paddlet GTest::gtest_main)
  add_test(NAME cube_test COMMAND cube_test)
endif()
