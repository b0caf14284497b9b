#include "paddle/cli/feeds.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <filesystem>
#include <system_error>
#include <utility>

#include "paddle/cli/command.h"
#include "paddle/io/tensor_file.h"
#include "platform/base/parse_number.h"
#include "platform/base/text_internal.h"

namespace paddle::cli {
namespace {

using framework::Dims;
using framework::ProgramDesc;
using framework::Strings;
using framework::Tensor;

// Reads 2x3x4.
std::optional<Dims> ParseShape(std::string_view text) {
  Dims dims;
  for (const std::string& piece : platform::Split(text, 'x')) {
    const int64_t size = platform::ParseNumber<int64_t>(piece).value_or(-1);
    if (size < 0) return std::nullopt;
    dims.push_back(size);
  }
  return dims;
}

bool Contains(const Strings& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// The end of a message about a file that lacks the name that was wanted.
std::string ListNames(const std::string& path, const io::TensorFile& file) {
  constexpr size_t kMostShown = 8;
  const Strings& names = file.names();
  Strings shown(std::min(names.size(), kMostShown));
  std::transform(names.begin(), names.begin() + std::ssize(shown),
                 shown.begin(), Quote);
  return StrCat(Quote(path), " has ", names.empty() ? "no arrays" : Join(shown),
                names.size() > kMostShown ? " and more" : "");
}

// Operands with a name come first, then the files that have names inside, and
// last the one operand that can only be for the one input that is left.
class FeedReader {
 public:
  FeedReader(std::span<const std::string> operands, const Strings& inputs,
             bool takes_shapes)
      : inputs_(inputs), takes_shapes_(takes_shapes), feeds_(inputs.size()) {
    Strings bare;
    for (const std::string& operand : operands) {
      if (!TakeNamed(operand)) bare.push_back(operand);
    }
    const std::vector<Feed> named = feeds_;
    std::vector<std::pair<std::string, Feed>> unnamed;
    for (const std::string& operand : bare) {
      if (const std::optional<Dims> shape = ShapeIn(operand)) {
        unnamed.emplace_back(operand, Feed{.shape = shape});
      } else if (const Tensor lone = TakeFile(operand, named); lone.defined()) {
        unnamed.emplace_back(operand, Feed{lone});
      }
    }
    for (const auto& [operand, feed] : unnamed) OnlyFreeFeed(operand) = feed;
  }

  const std::vector<Feed>& feeds() const { return feeds_; }

  // What the files of several tensors hold, for a message.
  const std::string& contents() const { return contents_; }

 private:
  std::optional<Dims> ShapeIn(std::string_view text) const {
    return takes_shapes_ ? ParseShape(text) : std::nullopt;
  }

  Feed& FreeFeed(size_t index) {
    if (feeds_[index].is_given())
      throw UsageError("the input ", Quote(inputs_[index]), " is given twice");
    return feeds_[index];
  }

  // Both sides may hold an equals sign, so the longest name that fits is taken.
  bool TakeNamed(const std::string& operand) {
    for (size_t equals = operand.rfind('=');
         equals != operand.npos && equals > 0;
         equals = operand.rfind('=', equals - 1)) {
      const auto name = std::ranges::find(inputs_, operand.substr(0, equals));
      if (name == inputs_.end()) continue;
      Feed& feed = FreeFeed(name - inputs_.begin());
      const std::string value = operand.substr(equals + 1);
      feed.shape = ShapeIn(value);
      if (!feed.shape) feed.tensor = ReadOne(value, *name);
      return true;
    }
    const size_t equals = operand.find('=');
    std::error_code ignored;
    if (equals == operand.npos || std::filesystem::exists(operand, ignored))
      return false;
    const std::string name = operand.substr(0, equals);
    throw NameError("the program has no input ", Quote(name),
                    Suggest(name, inputs_));
  }

  static Tensor ReadOne(const std::string& path, const std::string& name) {
    const io::TensorFile file(path);
    if (file.names().size() == 1) return file.Read(file.names()[0]);
    if (Contains(file.names(), name)) return file.Read(name);
    throw NameError("there is no array for the input ", Quote(name), ": ",
                    ListNames(path, file));
  }

  // Feeds the inputs that the file names, apart from those that an operand has
  // named. If it names none, it must hold one tensor, which is returned.
  Tensor TakeFile(const std::string& path, const std::vector<Feed>& named) {
    const io::TensorFile file(path);
    const Strings keys = KeysIn(file.names());
    bool names_any = false;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (!Contains(file.names(), keys[i])) continue;
      names_any = true;
      if (!named[i].is_given()) FreeFeed(i).tensor = file.Read(keys[i]);
    }
    if (names_any) {
      contents_ += "; " + ListNames(path, file);
      return {};
    }
    if (file.names().size() == 1) return file.Read(file.names()[0]);
    throw NameError(ListNames(path, file), "; expected the inputs' names",
                    inputs_.empty() ? "" : ", such as " + Quote(inputs_[0]));
  }

  // The inputs' names, or arr_0, arr_1 and so on if numpy.savez was given just
  // one array for each input, with no names.
  Strings KeysIn(const Strings& names) const {
    Strings numbered;
    for (size_t i = 0; i < inputs_.size(); ++i)
      numbered.push_back(StrCat("arr_", i));
    return std::ranges::is_permutation(names, numbered) &&
                   !std::ranges::is_permutation(names, inputs_)
               ? numbered
               : inputs_;
  }

  Feed& OnlyFreeFeed(const std::string& operand) {
    std::vector<size_t> free;
    for (size_t i = 0; i < feeds_.size(); ++i) {
      if (!feeds_[i].is_given()) free.push_back(i);
    }
    if (free.empty()) throw UsageError("no input is left for ", Quote(operand));
    if (free.size() == 1) return feeds_[free[0]];
    throw UsageError("the program has several inputs; say which ",
                     Quote(operand), " is for, as in ",
                     SpellFeed(inputs_[free[0]], operand));
  }

  const Strings& inputs_;
  const bool takes_shapes_;
  std::vector<Feed> feeds_;
  std::string contents_;
};

// Control characters are spelled as Bash and Zsh read them.
std::string QuoteForShell(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) != 0 ||
           std::string_view("_-./=@:,+%").find(letter) != std::string::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return std::string(word);
  const std::string escaped = platform::Escape(word);
  const bool has_escapes = escaped != word;
  std::string quoted = has_escapes ? "$'" : "'";
  for (const char letter : escaped) {
    quoted += letter != '\'' ? std::string(1, letter)
              : has_escapes  ? R"(\')"
                             : R"('\'')";
  }
  return quoted + "'";
}

}  // namespace

void RequireFeedSyntax(std::span<const std::string> operands) {
  for (const std::string& operand : operands) {
    if (operand.empty() || operand.starts_with('=') || operand.ends_with('='))
      throw UsageError("got ", Quote(operand), "; expected FILE or NAME=FILE");
  }
}

std::vector<Tensor> ReadInputs(std::span<const std::string> operands,
                               const ProgramDesc& program) {
  const FeedReader reader(operands, program.inputs(), /*takes_shapes=*/false);
  std::vector<Tensor> tensors;
  for (const Feed& feed : reader.feeds()) {
    const std::string& name = program.inputs()[tensors.size()];
    if (!feed.is_given()) {
      throw ValueError("the input ", Quote(name), " is missing; give ",
                       SpellFeed(name, "FILE.npy"), ", holding ",
                       program.FindVar(name)->meta, reader.contents());
    }
    tensors.push_back(feed.tensor);
  }
  return tensors;
}

std::vector<Feed> ReadFilesAndShapes(std::span<const std::string> operands,
                                     const ProgramDesc& program) {
  return FeedReader(operands, program.inputs(), /*takes_shapes=*/true).feeds();
}

std::string SpellFeed(std::string_view name, std::string_view value) {
  return QuoteForShell(StrCat(name, "=", value));
}

}  // namespace paddle::cli
