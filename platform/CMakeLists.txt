target_sources(paddlet_objects PRIVATE
  atomic_file.cc
  block_pool.cc
  cuda/cubin_cache.cc
  device_context.cc
  disk_cache.cc
  executable_memory.cc
  flags.cc
  host_pool.cc
  isa.cc
  memory.cc
  mpi.cc
  place.cc
  streaming.cc
  text.cc
  thread_pool.cc
  threads.cc)

if(PADDLET_WITH_GLOG)
  target_sources(paddlet_objects PRIVATE host_services_glog.cc)
else()
  target_sources(paddlet_objects PRIVATE host_services_bare.cc)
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
