cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(paddlet 0.1 REQUIRED)
find_package(paddlet 0.1 REQUIRED COMPONENTS static op_test)

# An installed header that includes one which is not installed fails here.
get_target_property(include_dir paddlet::paddlet INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE ${include_dir} ${include_dir}/*.h)
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
file(WRITE ${PROJECT_BINARY_DIR}/all_headers.cc ${headers})

add_library(tests OBJECT own_op_test.cc ${PROJECT_BINARY_DIR}/all_headers.cc)
target_link_libraries(tests PRIVATE paddlet::op_test paddlet::paddlet)

foreach(library paddlet paddlet_static)
  add_executable(with_${library} $<TARGET_OBJECTS:tests>)
  target_link_libraries(with_${library} PRIVATE
    paddlet::op_test paddlet::${library} GTest::gtest_main)
endforeach()
