// How a program's large arrays are stored.

#pragma once

#include "paddle/io/model.h"

namespace paddle::io {

// For text: an op that holds a tensor lists its elements instead.
framework::OpDesc WithElementsListed(framework::OpDesc op);

// For a model's files: the large arrays become weights, under names that begin
// with "paddlet.constant.". The second function undoes that.
Model WithConstantsAsWeights(Model model);
Model WithConstantsRestored(Model model);

}  // namespace paddle::io
