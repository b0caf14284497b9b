paddlet_objects(paddlet_platform platform)

if(open_mpi_FOUND)
  set(mpi distributed/mpi.cc)
  target_include_directories(paddlet_platform SYSTEM PRIVATE ${open_mpi_INCLUDE_DIRS})
else()
  set(mpi distributed/no_mpi.cc)
endif()

paddlet_sources(paddlet_platform host
  base/flags.cc
  base/text.cc
  cpu/isa.cc
  cpu/streaming.cc
  cuda/cubin_cache.cc
  device_context.cc
  distributed/launcher.cc
  ${mpi}
  files/atomic_file.cc
  files/disk_cache.cc
  files/new_folders.cc
  memory.cc
  memory/block_pool.cc
  memory/executable_memory.cc
  memory/host_pool.cc
  place.cc
  threads/cpu_quota.cc
  threads/thread_pool.cc
  threads/threads.cc)

if(WITH_GPU)
  paddlet_sources(paddlet_platform cuda GPU_HOST
    cuda/async_download.cc
    cuda/compiler.cc
    cuda/device_memory.cc
    cuda/gpu.cc
    cuda/kernel.cc
    cuda/library.cc
    cuda/recorder.cc
    cuda/streams.cc
    cuda/transfer.cc)
else()
  target_sources(paddlet_platform PRIVATE cuda/no_runtime.cc)
endif()

paddlet_objects(paddlet_host_services platform)
target_link_libraries(paddlet_host_services PRIVATE paddlet_logging)
if(PADDLET_WITH_GLOG)
  target_sources(paddlet_host_services PRIVATE base/host_services_glog.cc)
else()
  target_sources(paddlet_host_services PRIVATE base/host_services_bare.cc)
endif()
