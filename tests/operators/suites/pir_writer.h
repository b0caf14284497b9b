#pragma once

#include <optional>
#include <string>

#include "framework/op/op_names.h"
#include "tests/operators/common/op_record.h"

namespace paddle::test {

// The sample in PaddlePaddle 3's JSON format, under one of its op's names, with
// the inputs named as sample_program.h names them. Nothing if that name has no
// operand for one of the inputs, or implies other attributes.
std::optional<std::string> AsPir(const OpSample& sample,
                                 const framework::Spelling& spelling);

}  // namespace paddle::test
