#include "paddle/io/model/archived_weights.h"

#include <map>
#include <string>

#include "paddle/io/model/weights.h"

namespace paddle::io {

// In the archive's own order, or each file would take a pass over the archive.
Weights LoadArchivedWeights(const Archive& archive,
                            const std::filesystem::path& folder,
                            framework::ProgramDesc program) {
  // Joined as text, so that an absolute name stays in the archive too.
  const auto file_of = [&](const framework::VarDesc& var) {
    return (folder / "").concat(var.name);
  };
  std::multimap<int, framework::VarDesc> by_index;
  for (const auto& [name, var] : program.block().vars) {
    if (!var.persistable) continue;
    // A missing file comes first, and LoadWeights reports it.
    const bool exists = archive.HasFile(file_of(var));
    by_index.emplace(exists ? archive.Find(file_of(var)).index : -1, var);
  }
  for (const auto& [index, var] : by_index) program.Undeclare(var.name);
  Weights weights;
  for (const auto& [index, var] : by_index) {
    program.DeclareVar(var);
    weights.merge(LoadWeights(file_of(var), program));
    program.Undeclare(var.name);
  }
  return weights;
}

}  // namespace paddle::io
