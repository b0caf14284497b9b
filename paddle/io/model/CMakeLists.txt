set(generated ${PADDLET_GENERATED_DIR}/paddle/io/model/paddle_program.pb)
add_custom_command(OUTPUT ${generated}.cc ${generated}.h
  COMMAND ${Protobuf_PROTOC_EXECUTABLE} --proto_path=${PROJECT_SOURCE_DIR}
          --cpp_out=${PADDLET_GENERATED_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/paddle_program.proto
  DEPENDS paddle_program.proto)

# Only these few files see protobuf.
paddlet_objects(paddlet_protobuf paddle)
paddlet_sources(paddlet_protobuf protobuf COLD
  ${generated}.cc
  protobuf_reader.cc
  protobuf_writer.cc
  weights.cc)
target_sources(paddlet_protobuf PRIVATE ${generated}.h)
target_include_directories(paddlet_protobuf SYSTEM PRIVATE ${PADDLET_GENERATED_DIR})

paddlet_sources(paddlet_api model COLD
  dataflow.cc
  dialect.cc
  equivalents.cc
  export_literals.cc
  export_lod.cc
  export_onednn.cc
  export_operands.cc
  export_rules.cc
  export_slices.cc
  exporter.cc
  import_arrays.cc
  import_back_ends.cc
  import_computed_attrs.cc
  import_lod.cc
  import_old_ops.cc
  import_quantised.cc
  import_random.cc
  import_rules.cc
  importer.cc
  model.cc
  model_files.cc
  pir_reader.cc
  same_answers.cc
  same_answers_elementwise.cc
  saved_program.cc
  translation.cc)
