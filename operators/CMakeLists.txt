# cmake/Sources.cmake explains the units. A new file is one more line in one of them.

paddlet_objects(paddlet_operators operators)

# The engines, which do the work of whole families of ops.

paddlet_sources(paddlet_operators elementwise
  engines/elementwise/cpu/cast.cc
  engines/elementwise/cpu/cpu_expr.cc
  engines/elementwise/cpu/loop.cc
  engines/elementwise/cpu/loop_calls.cc
  engines/elementwise/cpu/loop_program.cc
  engines/elementwise/cpu/tile_worker.cc
  engines/elementwise/cpu/tiling.cc
  engines/elementwise/cuda/preview.cc
  engines/elementwise/elementwise_op.cc
  engines/elementwise/expr.cc
  engines/elementwise/jit/trace.cc
  engines/elementwise/jit/vector_code.cc
  engines/elementwise/lowering.cc
  engines/elementwise/promotion.cc
  engines/elementwise/traversal.cc)

paddlet_sources(paddlet_operators engines
  engines/conv/cpu/chain.cc
  engines/conv/cpu/convolve.cc
  engines/conv/cpu/depthwise_filter.cc
  engines/conv/cpu/direct_filter.cc
  engines/conv/cpu/filter_sums.cc
  engines/conv/cpu/int8_filter.cc
  engines/conv/cpu/interpolate.cc
  engines/conv/cpu/loops.cc
  engines/conv/cpu/panels.cc
  engines/conv/cpu/pool.cc
  engines/conv/cpu/recurrent.cc
  engines/conv/cpu/transposed_filter.cc
  engines/conv/cpu/winograd_filter.cc
  engines/conv/layout.cc
  engines/gemm/cpu/cpu_gemm.cc
  engines/gemm/matmul.cc
  engines/reduce/compute.cc
  engines/reduce/cpu/cpu_engine.cc
  engines/reduce/cpu/squares.cc
  engines/reduce/operation.cc
  engines/reduce/pass.cc)

paddlet_sources(paddlet_operators array_engines
  engines/lu/lu.cc
  engines/rows/rows.cc
  engines/sort/quicksort.cc
  engines/sort/sort_axis.cc
  index/cpu_gather.cc)

paddlet_sources(paddlet_operators engine_kernels DEVICE
  common/halves.cc
  engines/conv/convolution.cc
  engines/conv/pooling.cc
  engines/gemm/gemm.cc
  engines/resize/resize.cc)

paddlet_sources(paddlet_operators cuda_reduce DEVICE
  engines/reduce/cuda/cuda_engine.cc)

paddlet_isa_sources(
  engines/conv/cpu/isa_loops.cc
  engines/elementwise/cpu/isa_loops.cc
  engines/gemm/cpu/isa_gemm.cc
  engines/reduce/cpu/isa_reduce.cc
  engines/reduce/cpu/isa_scan.cc
  engines/rows/isa_loops.cc
  engines/sort/isa_loops.cc)

add_subdirectory(engines/elementwise/cuda)

# The ops. Only those with device code of their own go through nvcc.

paddlet_sources(paddlet_operators math
  math/binary_ops.cc
  math/matmul_ops.cc
  math/reduce_ops.cc
  math/ternary_ops.cc
  math/transcendental_ops.cc
  math/unary_ops.cc
  nn/activation_ops.cc
  nn/conv_ops.cc
  nn/pool_ops.cc
  nn/resize_ops.cc
  nn/window_op.cc
  passes/attention/attention_op.cc
  passes/fusion/fused_op.cc
  passes/packing/packed_op.cc)

paddlet_sources(paddlet_operators shape
  shape/join_ops.cc
  shape/pad_ops.cc
  shape/reshape_ops.cc
  shape/shape_op.cc
  shape/slice_ops.cc
  shape/slicing.cc
  shape/split_ops.cc
  shape/tile_op.cc
  shape/transpose_ops.cc)

paddlet_sources(paddlet_operators other_ops
  collective/collective_ops.cc
  common/arguments.cc
  common/set_constant.cc
  control/array_ops.cc
  control/control_ops.cc
  creation/assign_value_op.cc
  creation/fill_ops.cc
  index/indices.cc
  index/sort.cc
  sequence/segments.cc)

paddlet_sources(paddlet_operators index_kernels DEVICE
  index/check_index_op.cc
  index/gather_ops.cc
  index/index_update_op.cc
  index/mask_ops.cc
  index/search_ops.cc
  index/top_k_op.cc)

paddlet_sources(paddlet_operators nn_kernels DEVICE
  nn/cross_entropy_op.cc
  nn/norm_ops.cc
  nn/rnn_op.cc
  nn/softmax_ops.cc)

paddlet_sources(paddlet_operators other_kernels DEVICE
  creation/eye_op.cc
  creation/fill.cc
  creation/range_op.cc
  math/inverse_ops.cc
  math/scan_ops.cc
  math/sum_op.cc
  random/random_ops.cc)

paddlet_sources(paddlet_operators segment_kernels DEVICE
  detection/roi_ops.cc
  detection/suppression_ops.cc
  nn/sample_points_op.cc
  sequence/recurrent_ops.cc
  sequence/segment_ops.cc
  sequence/viterbi_op.cc)

# The composite ops, which only append others.

paddlet_sources(paddlet_operators array_composites COLD
  creation/pattern_ops.cc
  index/order_ops.cc
  index/scatter_ops.cc
  index/select_ops.cc
  math/diagonal_ops.cc
  math/einsum_op.cc
  math/formula_ops.cc
  math/linalg_ops.cc
  math/solve_op.cc
  math/statistics_ops.cc
  math/vector_norm_ops.cc
  random/sampling.cc
  shape/frame_ops.cc
  shape/rearrange_ops.cc)

paddlet_sources(paddlet_operators model_composites COLD
  detection/anchor_ops.cc
  detection/box_ops.cc
  detection/nms_ops.cc
  detection/proposal_ops.cc
  nn/channel_ops.cc
  nn/formula_activations.cc
  nn/formula_norms.cc
  nn/interp_ops.cc
  nn/loss_ops.cc
  nn/patch_ops.cc
  nn/pool_variants.cc
  nn/sampling_ops.cc
  quantize/quantize_ops.cc
  sequence/sequence_ops.cc
  sequence/tagging_ops.cc)

# What rewrites programs.

paddlet_sources(paddlet_operators passes COLD
  passes/attention/attention_pass.cc
  passes/fusion/fuse_pass.cc
  passes/fusion/grouping.cc
  passes/fusion/stages.cc
  passes/packing/chain_pass.cc
  passes/packing/epilogue.cc
  passes/packing/layout_pass.cc
  passes/packing/norm_pass.cc
  passes/packing/pack_pass.cc
  passes/packing/units.cc
  passes/packing/weights.cc
  passes/remove_copies.cc
  passes/training/data_parallel.cc
  passes/training/inference.cc
  passes/training/mixed_precision.cc)

paddlet_sources(paddlet_operators gradients COLD
  builtins.cc
  index/gradients.cc
  math/derivatives.cc
  math/matmul_gradients.cc
  math/reduce_gradients.cc
  math/scan_gradients.cc
  nn/gradients.cc
  nn/norm_gradients.cc
  shape/gradients.cc
  common/composite_arguments.cc
  composite.cc
  extent.cc
  index/indexing.cc
  sequence/sequences.cc
  functions.cc
  creation/constants.cc
  ops.cc
  symbols.cc)

paddlet_sources(paddlet_operators control_flow COLD
  control/blocks.cc
  control/gradients.cc
  nn/rnn_gradient.cc)

# What needs a library or a CPU that may be missing.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  paddlet_sources(paddlet_operators assembler
    engines/elementwise/jit/registers.cc
    engines/elementwise/jit/x86_assembler.cc)
else()
  target_sources(paddlet_operators PRIVATE engines/elementwise/jit/no_assembler.cc)
endif()

# The host's side of a GPU's work.
set(gpu_host
  engines/conv/cuda/gpu_epilogue.cc
  engines/conv/cuda/gpu_layers.cc
  engines/elementwise/cuda/copy.cc
  engines/elementwise/cuda/cuda_expr.cc
  engines/elementwise/cuda/geometry.cc
  engines/elementwise/cuda/kernel_writer.cc
  engines/reduce/cuda/teams.cc
  passes/packing/gpu_layer_op.cc)
if(WITH_GPU)
  list(APPEND gpu_host engines/conv/cuda/cublas_lt.cc engines/gemm/cublas_gemm.cc)
  paddlet_sources(paddlet_operators gpu_kernels DEVICE
    engines/conv/cuda/depthwise.cu
    engines/conv/cuda/direct.cu
    engines/conv/cuda/finish.cu
    engines/conv/cuda/pool.cu
    index/gpu_sort.cu
    shape/gpu_concat.cu)
else()
  list(APPEND gpu_host no_gpu.cc)
endif()
if(WITH_GPU AND CUDNN_INCLUDE_DIR)
  list(APPEND gpu_host
    engines/conv/cuda/cudnn.cc
    engines/conv/cuda/cudnn_descriptor.cc
    engines/conv/cuda/cudnn_graph.cc)
  target_include_directories(paddlet_operators SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
else()
  list(APPEND gpu_host engines/conv/cuda/no_cudnn.cc)
endif()
if(WITH_GPU AND NCCL_INCLUDE_DIR)
  list(APPEND gpu_host collective/nccl.cc)
  target_include_directories(paddlet_operators SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
else()
  list(APPEND gpu_host collective/no_nccl.cc)
endif()
paddlet_sources(paddlet_operators gpu_host GPU_HOST ${gpu_host})
