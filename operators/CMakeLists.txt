target_sources(paddlet_objects PRIVATE
  common/arguments.cc
  builtins.cc
  collective/collective_ops.cc
  control/control_ops.cc
  creation/assign_value_op.cc
  creation/fill_ops.cc
  nn/activation_ops.cc
  math/binary_ops.cc
  engines/elementwise/expr.cc
  engines/elementwise/cpu/cpu_expr.cc
  engines/elementwise/cpu/loop.cc
  engines/elementwise/cpu/loop_calls.cc
  engines/elementwise/cpu/loop_program.cc
  engines/elementwise/cpu/tile_worker.cc
  engines/elementwise/cpu/tiling.cc
  math/derivatives.cc
  engines/elementwise/elementwise_op.cc
  passes/fusion/fuse_pass.cc
  passes/fusion/fused_op.cc
  passes/fusion/grouping.cc
  passes/fusion/stages.cc
  engines/elementwise/jit/trace.cc
  engines/elementwise/jit/vector_code.cc
  engines/elementwise/lowering.cc
  engines/elementwise/promotion.cc
  math/ternary_ops.cc
  engines/elementwise/traversal.cc
  math/unary_ops.cc
  index/indices.cc
  common/set_constant.cc
  shape/gradients.cc
  shape/join_ops.cc
  shape/pad_ops.cc
  passes/remove_copies.cc
  shape/reshape_ops.cc
  shape/shape_op.cc
  shape/slice_ops.cc
  shape/slicing.cc
  shape/split_ops.cc
  shape/tile_op.cc
  shape/transpose_ops.cc
  symbols.cc
  passes/training/data_parallel.cc
  passes/training/inference.cc
  passes/training/mixed_precision.cc)

if(WITH_GPU AND NCCL_INCLUDE_DIR)
  target_sources(paddlet_objects PRIVATE collective/nccl.cc)
  target_include_directories(paddlet_objects SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
else()
  target_sources(paddlet_objects PRIVATE collective/no_nccl.cc)
endif()

if(avx2 IN_LIST PADDLET_ISAS)
  target_sources(paddlet_objects PRIVATE
    engines/elementwise/jit/registers.cc engines/elementwise/jit/x86_assembler.cc)
else()
  target_sources(paddlet_objects PRIVATE engines/elementwise/jit/no_assembler.cc)
endif()

paddlet_device_sources(paddlet_objects
  creation/eye_op.cc
  creation/fill.cc
  creation/range_op.cc
  common/halves.cc
  index/gather_ops.cc
  index/index_add_op.cc
  index/mask_ops.cc
  index/sort.cc
  index/top_k_op.cc
  random/random_ops.cc)

paddlet_isa_sources(engines/elementwise/cpu/isa_loops.cc)

add_subdirectory(engines/elementwise/cuda)

target_sources(paddlet_objects PRIVATE engines/gemm/eigen_gemm.cc math/matmul_gradients.cc engines/gemm/matmul.cc math/matmul_ops.cc)
paddlet_device_sources(paddlet_objects engines/gemm/gemm.cc math/sum_op.cc)
if(WITH_GPU)
  target_sources(paddlet_objects PRIVATE engines/gemm/cublas_gemm.cc)
endif()

paddlet_isa_sources(engines/gemm/isa_gemm.cc)

target_sources(paddlet_objects PRIVATE
  nn/conv_ops.cc
  engines/conv/cpu/depthwise_filter.cc
  engines/conv/cpu/direct_filter.cc
  engines/conv/cpu/filter_sums.cc
  engines/conv/cpu/loops.cc
  engines/conv/cpu/panels.cc
  engines/conv/cpu/pool.cc
  engines/conv/cpu/recurrent.cc
  engines/conv/cpu/solve.cc
  engines/conv/cpu/tiling_filter.cc
  engines/conv/cpu/winograd_filter.cc
  nn/gradients.cc
  engines/conv/layout.cc
  nn/norm_gradients.cc
  passes/packing/epilogue.cc
  passes/packing/layout_pass.cc
  passes/packing/norm_pass.cc
  passes/packing/pack_pass.cc
  passes/packing/packed_op.cc
  engines/conv/pooling.cc
  engines/conv/window.cc)

paddlet_isa_sources(engines/conv/cpu/isa_loops.cc)

paddlet_device_sources(paddlet_objects
  engines/conv/convolution.cc
  nn/cross_entropy_op.cc
  nn/interpolate_ops.cc
  nn/norm_ops.cc
  nn/pool_grad_op.cc
  nn/pool_op.cc
  nn/rnn_op.cc
  nn/softmax_ops.cc)

if(WITH_GPU AND CUDNN_INCLUDE_DIR)
  target_sources(paddlet_objects PRIVATE engines/conv/cudnn.cc)
  target_include_directories(paddlet_objects SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
else()
  target_sources(paddlet_objects PRIVATE engines/conv/no_cudnn.cc)
endif()

target_sources(paddlet_objects PRIVATE
  engines/reduce/compute.cc
  engines/reduce/cpu/cpu_engine.cc
  engines/reduce/cuda/teams.cc
  math/reduce_gradients.cc
  engines/reduce/operation.cc
  engines/reduce/pass.cc
  math/reduce_ops.cc)

paddlet_device_sources(paddlet_objects engines/reduce/cuda/cuda_engine.cc)

paddlet_isa_sources(engines/reduce/cpu/isa_reduce.cc engines/reduce/cpu/isa_scan.cc)
