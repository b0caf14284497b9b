#include "paddle/cli/cuda_kernels.h"

#include <map>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "operators/engines/elementwise/cuda/preview.h"
#include "platform/base/text_internal.h"

namespace paddle::cli {

void PrintCudaKernels(const framework::Graph& graph, int architecture,
                      std::ostream& out) {
  std::ostringstream text;  // Nothing is printed unless all compile.
  std::vector<framework::TensorMeta> metas = graph.metas();
  std::map<std::string, size_t> numbers;  // Of the kernels, by their text.
  for (const framework::Node& node : graph.nodes()) {
    text << "// " << graph.Describe(node, metas.data()) << '\n';
    const std::vector<platform::cuda::Source> sources =
        operators::PreviewKernels({node, metas.data()});
    if (sources.empty()) text << "// No kernel is generated.\n\n";
    for (const platform::cuda::Source& source : sources) {
      const auto [entry, is_new] =
          numbers.try_emplace(source.text, numbers.size() + 1);
      text << "// Kernel " << entry->second << (is_new ? ".\n" : " again.\n\n");
      if (!is_new) continue;
      text << source.text;
      const size_t bytes = Compile(source, architecture).cubin.size();
      text << "// Compiled for sm_" << architecture << " to "
           << platform::FormatBytes(bytes) << ".\n\n";
    }
  }
  out << text.str();
}

}  // namespace paddle::cli
