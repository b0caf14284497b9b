#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "framework/op/op_registry.h"
#include "operators/passes/training/passes.h"
#include "operators/symbols.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::OpDesc;
using framework::PrecisionClass;
using framework::Symbol;
using framework::ValueId;

PrecisionClass ClassOf(const OpDesc& op) {
  return framework::OpRegistry::Global().Get(op.type).precision();
}

// As a plugin's op may.
bool HasFloat32KernelAlone(const OpDesc& op, DataType half) {
  const auto& kernels = framework::OpRegistry::Global().Get(op.type).kernels();
  const auto has = [&](DataType dtype) {
    return std::ranges::count(kernels, dtype, &framework::KernelDef::dtype) > 0;
  };
  return has(DataType::kFloat32) && !has(half);
}

// By op: whether its result is stored as state, with nothing on the way but ops
// that follow their inputs. Small changes to state would be lost in 16 bits.
std::vector<bool> FindUpdates(const framework::ProgramDesc& program) {
  std::set<std::string> stored;
  std::vector<bool> is_update;
  for (const OpDesc& op : std::views::reverse(program.block().ops)) {
    bool stores = false;
    for (const std::string& name :
         op.outputs | std::views::values | std::views::join) {
      const framework::VarDesc* var = program.FindVar(name);
      stores |= stored.erase(name) > 0 || (var != nullptr && var->persistable);
    }
    is_update.push_back(stores &&
                        ClassOf(op) == PrecisionClass::kFollowsInputs);
    if (!is_update.back()) continue;
    for (const auto& [slot, names] : op.inputs)
      stored.insert(names.begin(), names.end());
  }
  return {is_update.rbegin(), is_update.rend()};
}

// As an epsilon or a mask's -1e9 is.
bool HasNumberBeyondFloat16(const OpDesc& op) {
  const auto is_beyond = [](double number) {
    return std::isnormal(number) &&
           (std::abs(number) < 0x1p-14 || std::abs(number) > 65504);
  };
  return std::ranges::any_of(op.attrs, [&](const auto& attr) {
    const auto& [name, value] = attr;
    if (const auto* list = std::get_if<framework::Floats>(&value))
      return std::ranges::any_of(*list, is_beyond);
    if (const auto* scalar = std::get_if<framework::Scalar>(&value))
      return is_beyond(scalar->template To<double>());
    const auto* number = std::get_if<double>(&value);
    return number != nullptr && is_beyond(*number);
  });
}

class Mixer {
 public:
  Mixer(const Program& program, DataType half)
      : program_(program), builder_(program.builder()), half_(half) {}

  void Append(OpDesc op, bool is_update) {
    const bool needs_range =
        half_ == DataType::kFloat16 && HasNumberBeyondFloat16(op);
    Sources sources = SourcesOf(op);
    if (is_update || needs_range) sources.insert(Source::kData);
    if (Narrows(op, sources)) return AppendNarrowed(std::move(op));
    const framework::Node& node = builder_.Append(std::move(op));
    const bool reads_data =
        needs_range || std::ranges::any_of(node.inputs.ids, [this](ValueId id) {
          return SourceOf(id) != Source::kWeights;
        });
    for (const ValueId id : node.outputs.ids)
      sources_[id] = reads_data ? Source::kData : Source::kWeights;
  }

 private:
  // Where a value comes from. Constants count as weights.
  enum class Source : uint8_t { kData, kWeights, kHalves, kOtherType };
  using Sources = std::set<Source>;

  Sources SourcesOf(const OpDesc& op) {
    Sources sources;
    for (const auto& [slot, names] : op.inputs) {
      for (const std::string& name : names) {
        const Symbol input = program_.Find(name);
        if (!IsFloat(input.dtype())) continue;
        sources.insert(input.dtype() == DataType::kFloat32
                           ? SourceOf(input.id())
                           : Source::kOtherType);
      }
    }
    return sources;
  }

  Source SourceOf(ValueId id) const {
    if (const auto found = sources_.find(id); found != sources_.end())
      return found->second;
    return std::ranges::count(builder_.graph().inputs(), id) > 0
               ? Source::kData
               : Source::kWeights;
  }

  // An op that follows takes a bias down with it, but never float32 data.
  bool Narrows(const OpDesc& op, const Sources& sources) const {
    if (sources.empty() || sources.contains(Source::kOtherType) ||
        HasFloat32KernelAlone(op, half_))
      return false;
    const PrecisionClass precision = ClassOf(op);
    return precision == PrecisionClass::kSixteenBits ||
           (precision == PrecisionClass::kFollowsInputs &&
            sources.contains(Source::kHalves) &&
            !sources.contains(Source::kData));
  }

  void AppendNarrowed(OpDesc op) {
    for (auto& [slot, names] : op.inputs) {
      for (std::string& name : names) {
        const Symbol input = program_.Find(name);
        if (IsFloat(input.dtype())) name = sym::Cast(input, half_).name();
      }
    }
    const bool chooses_type = op.attrs.contains("dtype");
    std::vector<std::pair<std::string, std::string>> renamed;
    for (auto& [slot, names] : op.outputs) {
      for (std::string& name : names) {
        renamed.emplace_back(builder_.NewName(), name);
        name = renamed.back().first;
      }
    }
    builder_.Append(std::move(op));
    for (const auto& [from, to] : renamed) {
      OpDesc back = framework::CopyOp(from, to);
      if (program_.Find(from).dtype() == half_ && !chooses_type) {
        back.type = "cast";
        back.attrs["out_dtype"] = DataType::kFloat32;
      }
      sources_[builder_.Append(std::move(back)).outputs.ids[0]] =
          Source::kHalves;
    }
  }

  const Program program_;
  framework::ProgramBuilder& builder_;
  const DataType half_;
  std::map<ValueId, Source> sources_;  // Of what ops give.
};

}  // namespace

void MixPrecision(const Program& program, DataType half) {
  Mixer mixer(program, half);
  const std::vector<bool> is_update = FindUpdates(program.desc());
  size_t next = 0;
  program.builder().Rebuild(
      [&](OpDesc op) { mixer.Append(std::move(op), is_update[next++]); });
}

}  // namespace paddle::operators
