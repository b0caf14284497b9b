paddlet_objects(paddlet_framework framework)

paddlet_sources(paddlet_framework runtime
  ir/attribute.cc
  ir/program_desc.cc
  op/op_context.cc
  op/op_def.cc
  op/op_library.cc
  op/op_registry.cc
  runtime/executor.cc
  runtime/idle_memory.cc
  runtime/plan.cc
  runtime/plan_cache.cc
  runtime/plan_size.cc
  runtime/scope.cc
  runtime/shapes.cc
  runtime/state_update.cc
  runtime/workspace.cc
  tensor/data_type.cc
  tensor/dims.cc
  tensor/kept_weights.cc
  tensor/scalar.cc
  tensor/strided_copy.cc
  tensor/tensor.cc
  tensor/tensor_array.cc
  tensor/tensor_format.cc)

paddlet_sources(paddlet_framework gpu GPU_HOST
  runtime/deferred_errors.cc
  runtime/index_checks.cc
  runtime/replayer.cc
  runtime/workspace_gpu.cc
  tensor/pending_check.cc)

paddlet_sources(paddlet_framework graph COLD
  autodiff/backward.cc
  builder/build_context.cc
  builder/composite_context.cc
  builder/program.cc
  builder/program_builder.cc
  builder/region.cc
  builder/shape_sources.cc
  ir/graph.cc
  ir/graph_composites.cc
  ir/graph_rewriting.cc
  passes/common_subexpressions.cc
  passes/constant_folding.cc
  passes/dead_ops.cc
  passes/make_node.cc
  passes/pass.cc
  passes/pattern.cc)
