# Takes Paddlet from PADDLET_SOURCE if that is set, and otherwise as installed.

cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

add_library(host OBJECT host.cc)
if(PADDLET_SOURCE)
  add_subdirectory(${PADDLET_SOURCE} paddlet EXCLUDE_FROM_ALL)
else()
  find_package(paddlet 0.1 REQUIRED)
  find_package(paddlet 0.1 REQUIRED COMPONENTS static op_test)

  # An installed header that includes one which is not installed fails here.
  get_target_property(include_dir paddlet::paddlet INTERFACE_INCLUDE_DIRECTORIES)
  file(GLOB_RECURSE headers RELATIVE ${include_dir} ${include_dir}/*.h)
  list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
  file(WRITE ${PROJECT_BINARY_DIR}/all_headers.cc ${headers})
  target_sources(host PRIVATE ${PROJECT_BINARY_DIR}/all_headers.cc)
endif()

find_package(gflags REQUIRED)
find_package(glog REQUIRED)
find_package(Protobuf REQUIRED)
set(own gflags glog::glog protobuf::libprotobuf)
target_link_libraries(host PRIVATE paddlet::paddlet ${own})
foreach(library paddlet paddlet_static)
  add_executable(with_${library} $<TARGET_OBJECTS:host>)
  target_link_libraries(with_${library} PRIVATE paddlet::${library} ${own})
endforeach()
