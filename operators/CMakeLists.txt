target_sources(paddlet_objects PRIVATE
  builtin_ops.cc
  creation/assign_value_op.cc
  creation/range_op.cc
  elementwise/binary_ops.cc
  elementwise/chain.cc
  elementwise/cpu/cpu_chain.cc
  elementwise/cpu/loop.cc
  elementwise/cpu/loop_program.cc
  elementwise/cpu/tiling.cc
  elementwise/elementwise_op.cc
  elementwise/lowering.cc
  elementwise/promotion.cc
  elementwise/ternary_ops.cc
  elementwise/unary_ops.cc
  shape/tile_op.cc
  shape/view_ops.cc)

paddlet_device_sources(paddlet_objects
  creation/eye_op.cc
  creation/fill_constant_op.cc)

paddlet_isa_sources(elementwise/cpu/isa_loops.cc)
