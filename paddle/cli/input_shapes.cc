#include "paddle/cli/input_shapes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "paddle/io/model/saved_program.h"

namespace paddle::cli {
namespace {

using framework::Dims;
using framework::kUnknownSize;
using framework::ProgramDesc;

constexpr int64_t kUsualSide = 224;    // Of an image.
constexpr int64_t kUsualLength = 128;  // Of a sequence.

// Sizes for the open axes. Zero stands for the usual size.
struct Guess {
  int64_t batch = 1;
  int64_t channels = 3;  // Of an image.
  int64_t first = 0;     // The first and last open axes after those.
  int64_t last = 0;
  int64_t others = 0;
};

// Those that networks are commonly made for, and then those of the weights,
// among which are a model's numbers of features and of positions.
std::vector<int64_t> SizesToTry(const ProgramDesc& program) {
  constexpr int64_t kLargest = 4096;
  std::vector<int64_t> sizes = {64, 48, 32, 256, 320, 416, 512, 640, 16, 8, 1};
  std::set<int64_t> of_weights;
  for (const auto& [name, var] : program.block().vars) {
    if (var.persistable)
      of_weights.insert(var.meta.dims.begin(), var.meta.dims.end());
  }
  for (const int64_t size : of_weights) {
    if (size > 0 && size <= kLargest && std::ranges::count(sizes, size) == 0)
      sizes.push_back(size);
  }
  return sizes;
}

std::vector<Guess> GuessesFor(const ProgramDesc& program) {
  std::vector<Guess> guesses(1);
  const std::vector<int64_t> sizes = SizesToTry(program);
  for (const int64_t size : sizes) {
    guesses.push_back({.first = size, .last = size, .others = size});
    guesses.push_back({.first = size});
    guesses.push_back({.last = size});
  }
  for (const int64_t size : sizes) {
    guesses.push_back({.channels = size});
    guesses.push_back({.batch = size});
  }
  return guesses;
}

// Nothing if the guess would make the input unreasonably large.
std::optional<Dims> Filled(Dims dims, const Guess& guess) {
  constexpr int64_t kMostGrowth = 1 << 21;
  const bool is_image = dims.rank() == 4;
  if (is_image && dims[1] == kUnknownSize && dims[3] != 3)
    dims[1] = guess.channels;
  if (dims.rank() > 0 && dims[0] == kUnknownSize) dims[0] = guess.batch;
  const int64_t count = std::ranges::count(dims, kUnknownSize);
  int64_t seen = 0;
  int64_t growth = 1;
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (dims[axis] != kUnknownSize) continue;
    const int64_t size = ++seen == 1     ? guess.first
                         : seen == count ? guess.last
                                         : guess.others;
    dims[axis] = size > 0 ? size : is_image ? kUsualSide : kUsualLength;
    growth *= dims[axis];
    if (growth > kMostGrowth) return std::nullopt;
  }
  return dims;
}

// What is given or declared. An input that is declared just as a given one is
// takes its shape, as a BERT's token types and mask take that of its token ids.
InputShapes KnownShapes(const ProgramDesc& program,
                        const std::vector<Feed>& feeds) {
  const auto declared = [&](size_t i) -> const Dims& {
    return program.FindVar(program.inputs()[i])->meta.dims;
  };
  const auto shape_of = [&](size_t i) -> Dims {
    if (feeds[i].is_given()) return feeds[i].dims();
    // The offsets of one sequence.
    if (InputWithLod(program.inputs()[i], program)) return {2};
    for (size_t other = 0; other < feeds.size(); ++other) {
      if (feeds[other].is_given() && declared(other) == declared(i) &&
          !InputWithLod(program.inputs()[other], program))
        return feeds[other].dims();
    }
    return declared(i);
  };
  InputShapes shapes;
  for (size_t i = 0; i < feeds.size(); ++i) shapes.push_back(shape_of(i));
  return shapes;
}

// Other inputs mostly share the batch's size with the first that is given.
InputShapes WithGivenBatch(InputShapes shapes, const std::vector<Feed>& feeds) {
  const auto given = std::ranges::find_if(feeds, [](const Feed& feed) {
    return feed.is_given() && feed.dims().rank() > 0;
  });
  for (Dims& dims : shapes) {
    if (given != feeds.end() && dims.rank() > 0 && dims[0] == kUnknownSize)
      dims[0] = given->dims()[0];
  }
  return shapes;
}

// The first axis of an input with LoD counts a sequence's rows, not a batch.
InputShapes WithWholeSequences(InputShapes shapes, const ProgramDesc& program) {
  std::set<std::string> names(program.inputs().begin(), program.inputs().end());
  for (const framework::OpDesc& op : program.block().ops) {
    for (const auto& [slot, outputs] : op.outputs)
      names.insert(outputs.begin(), outputs.end());
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (names.contains(io::LodOf(program.inputs()[i])) &&
        shapes[i].rank() > 0 && shapes[i][0] == kUnknownSize)
      shapes[i][0] = kUsualLength;
  }
  return shapes;
}

}  // namespace

std::vector<InputShapes> GuessInputShapes(const ProgramDesc& program,
                                          const std::vector<Feed>& feeds) {
  std::vector<InputShapes> choices;
  const std::vector<Guess> guesses = GuessesFor(program);
  const InputShapes known = KnownShapes(program, feeds);
  const InputShapes batched = WithGivenBatch(known, feeds);
  for (const InputShapes& open :
       {WithWholeSequences(batched, program), batched, known}) {
    for (const Guess& guess : guesses) {
      InputShapes shapes;
      for (const Dims& dims : open) {
        if (const auto filled = Filled(dims, guess)) shapes.push_back(*filled);
      }
      if (shapes.size() == open.size() &&
          std::ranges::count(choices, shapes) == 0)
        choices.push_back(std::move(shapes));
    }
  }
  return choices;
}

std::optional<size_t> InputWithLod(const std::string& offsets,
                                   const ProgramDesc& program) {
  const framework::Strings& names = program.inputs();
  const auto found = std::ranges::find(names, offsets, io::LodOf);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

}  // namespace paddle::cli
