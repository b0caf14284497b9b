paddlet_sources(paddlet_api io
  attribute_json.cc
  checkpoint.cc
  input_file.cc
  json_document.cc
  json_parser.cc
  json_text.cc
  npy_header.cc
  npy_reader.cc
  npy_writer.cc
  program_json_reader.cc
  program_json_writer.cc)

add_subdirectory(model)
