target_sources(paddlet_objects PRIVATE conv_ops.cc layout.cc window.cc)

paddlet_device_sources(paddlet_objects
  convolution.cc
  interpolate_ops.cc
  norm_ops.cc
  pool_op.cc
  rnn_op.cc
  softmax_ops.cc)

if(WITH_GPU AND CUDNN_INCLUDE_DIR)
  target_sources(paddlet_objects PRIVATE cudnn.cc)
  target_include_directories(paddlet_objects SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
else()
  target_sources(paddlet_objects PRIVATE no_cudnn.cc)
endif()
