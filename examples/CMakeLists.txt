foreach(example predict split_timestamps)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE paddlet::paddlet paddlet_options)
endforeach()

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  add_executable(fashion_mnist fashion_mnist.cc)
  target_link_libraries(fashion_mnist PRIVATE paddlet::paddlet paddlet_options ZLIB::ZLIB)
endif()

# For the tests. plugin/CMakeLists.txt shows how users build it.
if(PADDLET_BUILD_TESTS)
  foreach(plugin cube clip_by_norm)
    add_library(${plugin} MODULE plugin/${plugin}_op.cc)
    set_target_properties(${plugin} PROPERTIES PREFIX "")
    target_link_libraries(${plugin} PRIVATE paddlet::paddlet paddlet_options)
  endforeach()
endif()
