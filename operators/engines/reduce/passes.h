#pragma once

#include "operators/engines/reduce/engine.h"

namespace paddle::operators::reduce {

// Runs the passes of one op.
class Passes {
 public:
  using Tensor = framework::Tensor;

  Passes(const Engine& engine, Place place) : engine_(engine), place_(place) {}

  Tensor Cast(const Tensor& x, DataType dtype) const {
    if (x.dtype() == dtype) return x;
    Tensor converted(dtype, x.dims(), place_);
    engine_.Cast(x, converted);
    return converted;
  }

  void Reduce(Remainder remainder, const Job& job) const {
    const Pass pass =
        engine_.Plan(remainder.Next(), job.method, Purpose::kReduce);
    if (!remainder.Shrink(pass.chunks)) return engine_.Reduce(pass, job);
    const Tensor totals = ReduceChunks(pass, job);
    Reduce(remainder, {job.method.ForTotals(), totals.raw_data(), job.sink});
  }

  // A fixed order of additions, unlike a single pass that looks back at
  // whichever chunks have finished.
  void Scan(const Extent& extent, Job job) const {
    const Pass pass = engine_.Plan(extent, job.method, Purpose::kScan);
    if (pass.chunks == 1) return engine_.Scan(pass, job);
    const Tensor totals = ReduceChunks(pass, job);
    Tensor carries(totals.dtype(), totals.dims(), place_);
    Scan({pass.outer, pass.chunks, pass.inner},
         {job.method.ForTotals(),
          totals.raw_data(),
          {.data = carries.raw_data(), .keeps_totals = true},
          {.exclusive = true, .reverse = job.direction.reverse}});
    job.carries = carries.raw_data();
    engine_.Scan(pass, job);
  }

 private:
  Tensor ReduceChunks(const Pass& pass, Job job) const {
    int64_t bytes = 0;
    VisitReducer(job.method,
                 [&](auto reducer) { bytes = sizeof(reducer.Identity()); });
    Tensor totals(DataType::kUInt8,
                  {pass.outer, pass.chunks, pass.inner, bytes}, place_);
    job.sink = {.data = totals.raw_data(), .keeps_totals = true};
    engine_.Reduce(pass, job);
    return totals;
  }

  const Engine& engine_;
  Place place_;
};

}  // namespace paddle::operators::reduce
