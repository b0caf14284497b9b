paddlet_sources(paddlet_api io
  archive.cc
  archive_reader.cc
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
  safetensors.cc
  tensor_file.cc)

add_subdirectory(model)
