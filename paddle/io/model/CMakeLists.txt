set(generated ${CMAKE_CURRENT_BINARY_DIR}/paddle_program.pb)
add_custom_command(OUTPUT ${generated}.cc ${generated}.h
  COMMAND ${Protobuf_PROTOC_EXECUTABLE} --proto_path=${PROJECT_SOURCE_DIR}
          --cpp_out=${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/paddle_program.proto
  DEPENDS paddle_program.proto)

# Only these few files see protobuf.
add_library(paddlet_protobuf OBJECT
  ${generated}.cc protobuf_reader.cc protobuf_writer.cc weights.cc)
target_link_libraries(paddlet_protobuf PRIVATE paddlet_options paddlet_dependencies)
target_include_directories(paddlet_protobuf SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_sources(paddlet PRIVATE $<TARGET_OBJECTS:paddlet_protobuf>)
target_sources(paddlet_static PRIVATE $<TARGET_OBJECTS:paddlet_protobuf>)

target_sources(paddlet_objects PRIVATE
  dataflow.cc
  dialect.cc
  export_rules.cc
  exporter.cc
  import_rules.cc
  importer.cc
  model.cc
  model_files.cc
  pir_ops.cc
  pir_reader.cc
  saved_program.cc
  translation.cc)
