#include "paddle/cli/command.h"

namespace paddle::cli {
namespace {

const Flag& FindFlag(const Command& command, std::string_view name) {
  std::vector<std::string> names;
  for (const Flag& flag : command.flags) {
    if (flag.name == name) return flag;
    names.emplace_back(flag.name);
  }
  names.emplace_back("--help");
  throw UsageError("unknown flag ", Quote(name), Suggest(name, names));
}

}  // namespace

Arguments::Arguments(const Command& command,
                     std::span<const std::string> words) {
  while (!words.empty() && words[0] != "--") {
    if (words[0].starts_with('-') && words[0] != "-") {
      words = TakeFlag(command, words);
    } else {
      operands_.push_back(words[0]);
      words = words.subspan(1);
    }
  }
  if (!words.empty()) {
    operands_.insert(operands_.end(), words.begin() + 1, words.end());
  }
  if (operands_.size() < command.min_operands) {
    throw UsageError("too few arguments; expected ", command.operands);
  }
  if (operands_.size() > command.max_operands) {
    throw UsageError("unexpected argument ",
                     Quote(operands_[command.max_operands]));
  }
}

std::optional<std::string> Arguments::flag(std::string_view name) const {
  const std::vector<std::string> given = values(name);
  return given.empty() ? std::nullopt : std::optional(given[0]);
}

std::vector<std::string> Arguments::values(std::string_view name) const {
  const auto found = flags_.find(name);
  return found == flags_.end() ? std::vector<std::string>() : found->second;
}

std::span<const std::string> Arguments::TakeFlag(
    const Command& command, std::span<const std::string> words) {
  const std::string_view word = words[0];
  words = words.subspan(1);
  const size_t equals = word.find('=');
  const Flag& flag = FindFlag(command, word.substr(0, equals));
  const bool is_switch = flag.value.empty();
  std::string value;
  if (equals != word.npos) {
    if (is_switch) throw UsageError(flag.name, " takes no value");
    value = word.substr(equals + 1);
  } else if (!is_switch && !words.empty() && !words[0].starts_with("--")) {
    value = words[0];
    words = words.subspan(1);
  }
  if (!is_switch && value.empty()) {
    throw UsageError(flag.name, " needs a value: ", flag.name, "=", flag.value);
  }
  if (flags_.contains(flag.name) && !flag.repeats) {
    throw UsageError(flag.name, " is given twice");
  }
  flags_[flag.name].push_back(value);
  return words;
}

}  // namespace paddle::cli
