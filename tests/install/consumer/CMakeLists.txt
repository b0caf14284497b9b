# Takes Paddlet from PADDLET_SOURCE if that is set, and otherwise as installed.

cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

add_library(host OBJECT host.cc)
if(PADDLET_SOURCE)
  add_subdirectory(${PADDLET_SOURCE} paddlet EXCLUDE_FROM_ALL)

  add_library(plugin MODULE EXCLUDE_FROM_ALL ../plugin/cube_op.cc)
  paddlet_op_sources(plugin ../plugin/cube_op.cc)
  get_source_file_property(language ../plugin/cube_op.cc LANGUAGE)
  if(WITH_GPU AND NOT language STREQUAL CUDA)
    message(FATAL_ERROR "A plugin would get no CUDA kernels")
  endif()
else()
  find_package(paddlet 0.1 REQUIRED)
  find_package(paddlet 0.1 REQUIRED COMPONENTS static op_test)

  # An installed header that includes one which is not installed fails here.
  get_target_property(include_dir paddlet::paddlet INTERFACE_INCLUDE_DIRECTORIES)
  file(GLOB_RECURSE headers RELATIVE ${include_dir} ${include_dir}/*.h)
  list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
  file(WRITE ${PROJECT_BINARY_DIR}/all_headers.cc ${headers})
  target_sources(host PRIVATE ${PROJECT_BINARY_DIR}/all_headers.cc)

  # The host has a header with the name of one of Paddlet's.
  file(WRITE ${PROJECT_BINARY_DIR}/own/platform/errors.h "#error Paddlet took the host's header\n")
  set_source_files_properties(host.cc PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/own)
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

add_executable(for_paddle for_paddle.cc)
set_target_properties(for_paddle PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_compile_options(for_paddle PRIVATE -Wall -Wextra -pedantic -Werror)
target_link_libraries(for_paddle PRIVATE paddlet::inference)
