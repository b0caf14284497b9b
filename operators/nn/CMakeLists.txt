target_sources(paddlet_objects PRIVATE
  conv_ops.cc
  cpu/depthwise_filter.cc
  cpu/direct_filter.cc
  cpu/filter_sums.cc
  cpu/loops.cc
  cpu/panels.cc
  cpu/pool.cc
  cpu/recurrent.cc
  cpu/solve.cc
  cpu/tiling_filter.cc
  cpu/winograd_filter.cc
  gradients.cc
  layout.cc
  norm_gradients.cc
  packing/epilogue.cc
  packing/layout_pass.cc
  packing/norm_pass.cc
  packing/pack_pass.cc
  packing/packed_op.cc
  pooling.cc
  window.cc)

paddlet_isa_sources(cpu/isa_loops.cc)

paddlet_device_sources(paddlet_objects
  convolution.cc
  cross_entropy_op.cc
  interpolate_ops.cc
  norm_ops.cc
  pool_grad_op.cc
  pool_op.cc
  rnn_op.cc
  softmax_ops.cc)

if(WITH_GPU AND CUDNN_INCLUDE_DIR)
  target_sources(paddlet_objects PRIVATE cudnn.cc)
  target_include_directories(paddlet_objects SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
else()
  target_sources(paddlet_objects PRIVATE no_cudnn.cc)
endif()
