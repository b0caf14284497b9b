target_sources(paddlet_objects PRIVATE eigen_gemm.cc gradients.cc matmul.cc matmul_ops.cc)
paddlet_device_sources(paddlet_objects gemm.cc sum_op.cc)
if(WITH_GPU)
  target_sources(paddlet_objects PRIVATE cublas_gemm.cc)
endif()

paddlet_isa_sources(isa_gemm.cc)
