target_sources(paddlet_objects PRIVATE
  compute.cc
  cpu/cpu_engine.cc
  cuda/teams.cc
  gradients.cc
  operation.cc
  pass.cc
  reduce_ops.cc)

paddlet_device_sources(paddlet_objects cuda/cuda_engine.cc)

paddlet_isa_sources(cpu/isa_reduce.cc cpu/isa_scan.cc)
