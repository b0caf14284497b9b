paddlet_sources(paddlet_api io
  elements.cc
  file_format.cc
  input_file.cc
  json_document.cc
  json_parser.cc
  npy_header.cc
  npy_reader.cc
  npy_writer.cc
  program_json_reader.cc)

paddlet_sources(paddlet_api json_writers COLD
  attribute_json.cc
  checkpoint.cc
  constants.cc
  json_writer.cc
  program_json_writer.cc
  safetensors.cc)

add_subdirectory(model)
