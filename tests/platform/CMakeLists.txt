paddlet_test(platform_test
  ../scratch.cc
  atomic_file_test.cc
  block_pool_test.cc
  cubin_cache_test.cc
  device_test.cc
  disk_cache_test.cc
  ieee_mode_test.cc
  memory_test.cc
  numeric_test.cc
  settings_test.cc
  text_test.cc
  threads_test.cc)
paddlet_device_sources(platform_test for_range_test.cc)
# One test sets the flags, as a host would.
target_link_libraries(platform_test PRIVATE gflags)
