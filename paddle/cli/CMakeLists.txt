# Everything but main, so that tests can run commands in their own process.
add_library(paddlet_commands STATIC)
paddlet_sources(paddlet_commands commands COLD
  bench.cc
  command.cc
  command_line.cc
  convert.cc
  cuda_kernels.cc
  devices.cc
  dot.cc
  feeds.cc
  input_shapes.cc
  input_values.cc
  inspect.cc
  ops.cc
  output_folder.cc
  profile.cc
  run.cc
  session.cc
  table.cc)
target_link_libraries(paddlet_commands PUBLIC paddlet_static
                      PRIVATE paddlet_options nlohmann_json::nlohmann_json)
target_compile_definitions(paddlet_commands PRIVATE PADDLET_VERSION="${PROJECT_VERSION}")

add_executable(paddlet_cli main.cc)
target_link_libraries(paddlet_cli PRIVATE paddlet_commands paddlet_options)
paddlet_stand_in_for_library(paddlet_cli)
set_target_properties(paddlet_cli PROPERTIES OUTPUT_NAME paddlet)
