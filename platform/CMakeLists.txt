target_sources(paddlet_objects PRIVATE
  files/atomic_file.cc
  memory/block_pool.cc
  cuda/cubin_cache.cc
  device_context.cc
  files/disk_cache.cc
  memory/executable_memory.cc
  base/flags.cc
  memory/host_pool.cc
  cpu/isa.cc
  memory.cc
  distributed/mpi.cc
  place.cc
  cpu/streaming.cc
  base/text.cc
  threads/thread_pool.cc
  threads/threads.cc)

if(PADDLET_WITH_GLOG)
  target_sources(paddlet_objects PRIVATE base/host_services_glog.cc)
else()
  target_sources(paddlet_objects PRIVATE base/host_services_bare.cc)
endif()

if(WITH_GPU)
  target_sources(paddlet_objects PRIVATE
    cuda/compiler.cc
    cuda/gpu.cc
    cuda/kernel.cc
    cuda/library.cc
    cuda/recorder.cc
    cuda/streams.cc
    cuda/transfer.cc)
else()
  target_sources(paddlet_objects PRIVATE cuda/no_runtime.cc)
endif()
