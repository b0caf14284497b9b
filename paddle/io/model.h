// Programs with their weights, in any of the formats of docs/models.md.

#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "framework/ir/program_desc.h"
#include "framework/tensor/tensor.h"
#include "platform/base/export.h"

namespace paddle {

// The values of a program's persistable variables, by name.
using Weights = std::map<std::string, framework::Tensor, std::less<>>;

struct Model {
  framework::ProgramDesc program;
  Weights weights;
};

// `path` is a program's file, the prefix of its files, or a folder or a tar,
// gzipped tar or zip archive that holds one model. It may lead into an archive,
// as "models.zip/det" does. Give `weights`, a file or a folder of them, if they
// are not where the format has them. Throws IoError, or ValueError for a file
// that is corrupt or needs something that Paddlet lacks.
PADDLET_API Model LoadModel(const std::filesystem::path& path,
                            const std::filesystem::path& weights = {});

// The same, from the contents of the two files.
PADDLET_API Model ParseModel(std::string_view program,
                             std::string_view weights = {});

// The model, for batches of sequences. Each input and output NAME that has LoD
// gains a partner, NAME.lod, after the others: the int64 offsets at which its
// sequences start, and then its number of rows.
PADDLET_API Model WithLod(Model model);

// Writes PREFIX.pdmodel, or Paddlet's JSON if `path` ends in ".json", and the
// weights in PREFIX.pdiparams, and makes their folder if need be. After a
// failure or a kill, LoadModel gives the old model or the new one, whole.
// Throws ValueError if the prefix has another program in the other format.
PADDLET_API void SaveModel(const std::filesystem::path& path,
                           const Model& model);

}  // namespace paddle
