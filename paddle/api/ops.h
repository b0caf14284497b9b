// Arithmetic, reductions and the other ops that have a function. docs/ops.md
// lists them, and Program::AppendOp reaches the rest.

#pragma once

#include "operators/functions.h"
#include "operators/ops.h"
#include "paddle/api/types.h"
