// The framework's types that users meet, under short names.

#pragma once

#include "framework/builder/program.h"
#include "framework/runtime/executor.h"
#include "framework/runtime/scope.h"
#include "framework/tensor/tensor.h"
#include "platform/errors.h"
#include "platform/threads/threads.h"

namespace paddle {

using framework::Executor;
using framework::FeedMap;
using framework::kUnknownSize;
using framework::PreparedProgram;
using framework::ReleaseIdleMemory;
using framework::Scope;
using platform::NumThreads;
using platform::SetNumThreads;

}  // namespace paddle
