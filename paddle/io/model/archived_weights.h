#pragma once

#include <filesystem>

#include "paddle/io/archive.h"
#include "paddle/io/model.h"

namespace paddle::io {

// LoadWeights, for a folder in an archive that has a file for each weight.
Weights LoadArchivedWeights(const Archive& archive,
                            const std::filesystem::path& folder,
                            framework::ProgramDesc program);

}  // namespace paddle::io
