// Weights are records with no names. A combined file has one for each
// persistable variable, in the order of their names as bytes; a folder has a
// file for each, under its name.

#pragma once

#include <filesystem>
#include <string_view>

#include "paddle/io/archive.h"
#include "paddle/io/model.h"
#include "platform/files/atomic_file.h"

namespace paddle::io {

bool HasWeights(const framework::ProgramDesc& program);

// Each record must be as the program declares it, but for PaddleSlim's habits.
Weights ParseWeights(std::string_view bytes,
                     const framework::ProgramDesc& program);
// `archive` is the one that the path leads into, or null.
Weights LoadWeights(const std::filesystem::path& file_or_folder,
                    const Archive* archive,
                    const framework::ProgramDesc& program);

// Throws unless there is one for each persistable variable, and no other.
void RequireWeightsFit(const Model& model);

void WriteWeights(const Weights& weights, platform::AtomicFile& file);

}  // namespace paddle::io
