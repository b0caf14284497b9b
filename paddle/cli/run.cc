#include <ostream>

#include "paddle/cli/command.h"
#include "paddle/cli/feeds.h"
#include "paddle/cli/output_folder.h"
#include "paddle/cli/profile.h"
#include "paddle/cli/session.h"
#include "platform/base/text_internal.h"

namespace paddle::cli {
namespace {

using framework::Strings;
using framework::Tensor;
using platform::Escape;

void Run(const Arguments& arguments, std::ostream& out) {
  const Session session(arguments);
  const std::vector<Tensor> inputs =
      ReadInputs(session.feed_operands(), session.program);
  const Strings& names = session.program.outputs();
  std::vector<Tensor> outputs(names.size());
  const std::optional<std::string> trace = arguments.flag("--profile");
  Profile profile;
  if (trace) {
    profile.Record(session.prepared, inputs, outputs);
    profile.SaveTrace(*trace);
  } else {
    session.prepared.Run(inputs, outputs);
  }
  for (Tensor& output : outputs) output = output.To(CPUPlace());

  if (const std::optional<std::string> folder = arguments.flag("--out")) {
    SaveOutputs(*folder, names, outputs);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    out << (i == 0 ? "" : "\n") << Escape(names[i]) << ": " << outputs[i]
        << '\n';
  }
  if (trace) profile.Print(out << '\n');
}

}  // namespace

Command RunCommand() {
  return {.name = "run",
          .summary = "Run a program on .npy, .npz or safetensors files.",
          .operands = "PROGRAM [[NAME=]FILE ...]",
          .min_operands = 1,
          .max_operands = Command::kNoLimit,
          .flags = WithRunFlags(
              {{"--out", "DIR", "Also write each output to DIR/NAME.npy."}}),
          .run = Run};
}

}  // namespace paddle::cli
