target_sources(paddlet_objects PRIVATE
  arguments.cc
  builtins.cc
  collective/collective_ops.cc
  control/control_ops.cc
  creation/assign_value_op.cc
  creation/fill_ops.cc
  elementwise/activation_ops.cc
  elementwise/binary_ops.cc
  elementwise/chain.cc
  elementwise/cpu/cpu_chain.cc
  elementwise/cpu/loop.cc
  elementwise/cpu/loop_calls.cc
  elementwise/cpu/loop_program.cc
  elementwise/cpu/tile_worker.cc
  elementwise/cpu/tiling.cc
  elementwise/derivatives.cc
  elementwise/elementwise_op.cc
  elementwise/fusion/fuse_pass.cc
  elementwise/fusion/fused_op.cc
  elementwise/fusion/grouping.cc
  elementwise/fusion/stages.cc
  elementwise/jit/trace.cc
  elementwise/jit/vector_code.cc
  elementwise/lowering.cc
  elementwise/promotion.cc
  elementwise/ternary_ops.cc
  elementwise/traversal.cc
  elementwise/unary_ops.cc
  index/indices.cc
  set_constant.cc
  shape/gradients.cc
  shape/join_ops.cc
  shape/pad_ops.cc
  shape/remove_copies.cc
  shape/reshape_ops.cc
  shape/shape_op.cc
  shape/slice_ops.cc
  shape/slicing.cc
  shape/split_ops.cc
  shape/tile_op.cc
  shape/transpose_ops.cc
  symbols.cc
  training/data_parallel.cc
  training/inference.cc
  training/mixed_precision.cc)

if(WITH_GPU AND NCCL_INCLUDE_DIR)
  target_sources(paddlet_objects PRIVATE collective/nccl.cc)
  target_include_directories(paddlet_objects SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
else()
  target_sources(paddlet_objects PRIVATE collective/no_nccl.cc)
endif()

if(avx2 IN_LIST PADDLET_ISAS)
  target_sources(paddlet_objects PRIVATE
    elementwise/jit/registers.cc elementwise/jit/x86_assembler.cc)
else()
  target_sources(paddlet_objects PRIVATE elementwise/jit/no_assembler.cc)
endif()

paddlet_device_sources(paddlet_objects
  creation/eye_op.cc
  creation/fill.cc
  creation/range_op.cc
  halves.cc
  index/gather_ops.cc
  index/index_add_op.cc
  index/mask_ops.cc
  index/sort.cc
  index/top_k_op.cc
  random/random_ops.cc)

paddlet_isa_sources(elementwise/cpu/isa_loops.cc)

add_subdirectory(elementwise/cuda)
add_subdirectory(linalg)
add_subdirectory(nn)
add_subdirectory(reduce)
