add_subdirectory(api)

paddlet_test(io_test
  io/fixtures_test.cc
  io/json_document_test.cc
  io/import_test.cc
  io/model_test.cc
  io/npy_test.cc
  io/program_json_test.cc
  ../scratch.cc)
target_link_libraries(io_test PRIVATE test_samples paddlet::op_test paddlet_static)

paddlet_test(cli_test
  cli/binary_test.cc
  cli/command_line_test.cc
  cli/model_test.cc
  cli/run_test.cc
  cli/tuning_test.cc
  ../scratch.cc)
target_link_libraries(cli_test PRIVATE paddlet_commands nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE PADDLET_BINARY="$<TARGET_FILE:paddlet_cli>")
add_dependencies(cli_test paddlet_cli)

paddlet_test(inference_test inference/inference_test.cc ../scratch.cc)

foreach(test api_test io_test cli_test inference_test)
  target_compile_definitions(${test} PRIVATE PADDLET_TINY_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
endforeach()

target_compile_definitions(io_test PRIVATE PADDLET_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

# The Python tests check this too, so it is never left out of a whole run.
find_package(Python3 3.10 COMPONENTS Interpreter QUIET)
if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME generated_files_are_current
           COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/generator --check
                   $<TARGET_FILE:paddlet_cli>)
endif()
