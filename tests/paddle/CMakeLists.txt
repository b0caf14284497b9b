paddlet_test(io_test
  io/atomic_file_test.cc
  io/json_document_test.cc
  io/npy_test.cc
  io/program_json_test.cc
  scratch.cc)
