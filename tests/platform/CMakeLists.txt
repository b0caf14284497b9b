paddlet_test(platform_test
  ../scratch.cc
  files/atomic_file_test.cc
  memory/block_pool_test.cc
  cuda/cubin_cache_test.cc
  device_test.cc
  files/disk_cache_test.cc
  cpu/ieee_mode_test.cc
  memory_test.cc
  base/numeric_test.cc
  base/settings_test.cc
  base/text_test.cc
  threads/cpu_quota_test.cc
  threads/idle_list_test.cc
  threads/threads_test.cc)
paddlet_sources(platform_test device DEVICE for_range_test.cc)
# One test sets the flags, as a host would.
target_link_libraries(platform_test PRIVATE gflags)
