#pragma once

#include <algorithm>
#include <initializer_list>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "framework/op/op_registry.h"
#include "platform/base/logging.h"
#include "platform/base/text.h"

namespace paddle::io {

inline bool IsAmong(std::string_view word,
                    std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// The rules of import or export, by the type of op that they apply to.
template <typename Context>
class RuleTable {
 public:
  using Rule = void (*)(Context&);

  struct Row {
    std::vector<std::string_view> types;
    Rule rule;
  };

  // Each type must be registered, so that none goes stale.
  RuleTable(std::initializer_list<Row> rows) {
    for (const auto& [types, rule] : rows) {
      for (const std::string_view type : types) {
        platform::Check(
            framework::OpRegistry::Global().Find(type) != nullptr,
            StrCat("a rule names a registered op, not ", type).c_str());
        rules_[type].push_back(rule);
      }
    }
  }

  // In the order of the rows.
  std::span<const Rule> For(std::string_view type) const {
    const auto found = rules_.find(type);
    return found == rules_.end() ? std::span<const Rule>() : found->second;
  }

 private:
  std::map<std::string_view, std::vector<Rule>> rules_;
};

}  // namespace paddle::io
