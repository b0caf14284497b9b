// The framework's types that users meet, under short names.

#pragma once

#include "framework/ir/program_desc.h"
#include "framework/runtime/executor.h"
#include "framework/runtime/scope.h"
#include "framework/tensor/tensor.h"
#include "platform/errors.h"
#include "platform/threads/threads.h"

namespace paddle {

using framework::AttributeMap;
using framework::DataType;
using framework::Dims;
using framework::Executor;
using framework::FeedMap;
using framework::kUnknownSize;
using framework::OpDesc;
using framework::PreparedProgram;
using framework::ProgramDesc;
using framework::Scalar;
using framework::Scope;
using framework::Tensor;
using framework::TensorMeta;
using platform::NumThreads;
using platform::SetNumThreads;

}  // namespace paddle
