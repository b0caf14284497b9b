// Everything needed to write an op outside the library. A plugin is a shared
// object that links paddlet::paddlet, and has one such function:
//
//   PADDLET_PLUGIN(ops) { ops.Add(OpDef("example.cube", ...)...); }

#pragma once

#include "framework/op/op_kernel.h"
#include "framework/op/op_registry.h"
#include "operators/common/set_constant.h"
#include "operators/composite.h"
#include "operators/symbols.h"
#include "paddle/paddlet.h"
#include "platform/for_range.h"

#define PADDLET_PLUGIN(ops)                         \
  extern "C" PADDLET_API void paddlet_register_ops( \
      ::paddle::framework::OpRegistry&(ops))
