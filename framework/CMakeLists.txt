target_sources(paddlet_objects PRIVATE
  attribute.cc
  data_type.cc
  dims.cc
  executor.cc
  graph.cc
  op_context.cc
  op_def.cc
  op_registry.cc
  plan.cc
  program_desc.cc
  scalar.cc
  scope.cc
  strided_copy.cc
  tensor.cc
  tensor_format.cc
  workspace.cc)
