// Writes programs again as seeds for the "json" and "pdmodel" targets.
//
// Usage: convert_seeds JSON_FOLDER PDMODEL_FOLDER PROGRAM...

#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

#include "paddle/io/model/model_files.h"
#include "paddle/io/model/saved_program.h"
#include "paddle/io/program_json.h"
#include "platform/errors.h"

int main(int argc, char** argv) {
  const std::vector<std::filesystem::path> paths(argv + 1, argv + argc);
  for (size_t i = 2; i < paths.size(); ++i) {
    try {
      const auto program = paddle::io::LoadProgramOfModel(paths[i]);
      std::ofstream(paths[0] / paths[i].filename()) << paddle::ToJson(program);
      const std::string bytes =
          paddle::io::WriteProtobuf({paddle::io::Export(program)});
      std::ofstream(paths[1] / paths[i].filename()) << bytes;
    } catch (const paddle::Error& error) {
      std::cerr << "skipping " << paths[i] << ": " << error.what() << '\n';
    }
  }
}
