#include "paddle/cli/command.h"
#include "paddle/cli/session.h"
#include "paddle/io/model.h"

namespace paddle::cli {
namespace {

void Convert(const Arguments& arguments, std::ostream& /*out*/) {
  SaveModel(arguments.operands()[1], ChosenModel(arguments));
}

}  // namespace

Command ConvertCommand() {
  return {
      .name = "convert",
      .summary = "Save a model as OUTPUT.pdmodel, or as Paddlet's OUTPUT.json.",
      .operands = "PROGRAM OUTPUT",
      .min_operands = 2,
      .max_operands = 2,
      .flags = {kWeightsFlag, kPluginFlag},
      .run = Convert};
}

}  // namespace paddle::cli
