// The passes that change what a program computes, and so run only when asked.

#pragma once

#include <cstdint>
#include <vector>

#include "framework/builder/build_context.h"
#include "framework/builder/program_builder.h"

namespace paddle::operators {

// Runs ops in `half` as their PrecisionClass says. Every variable keeps its
// name and type; the casts between two 16-bit ops cancel when it is prepared.
void MixPrecision(const Program& program, framework::DataType half);

// Replaces each gradient with its mean over the ranks. They are joined into
// buckets of about that size, and each of those takes one exchange.
void AverageOverRanks(std::vector<framework::Symbol>& gradients, int ranks,
                      int64_t bucket_bytes);

// Gives each rank random numbers of its own.
void VarySeeds(framework::ProgramBuilder& builder, int rank);

// What computes `outputs`, with every op that has `is_test` told that it is.
framework::ProgramDesc PruneForInference(const framework::ProgramDesc& program,
                                         const framework::Strings& outputs);

}  // namespace paddle::operators
