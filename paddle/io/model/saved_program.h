// A program in PaddlePaddle's own terms, those of its protobuf format:
//
//   .pdmodel | PIR -> SavedProgram -> Import -> ProgramDesc
//   ProgramDesc -> Export -> SavedProgram -> .pdmodel

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/op/op_registry.h"

namespace paddle::io {

// A release of PaddlePaddle, as its files number it.
constexpr int64_t Release(int major, int minor) {
  return major * 1'000'000 + minor * 1'000;
}

struct SavedVar {
  framework::TensorMeta meta;
  bool persistable = false;
  std::string foreign_type;  // If it is no tensor of a type that Paddlet has.
  bool has_lod = false;
  // For a tensor array: what it is declared to hold.
  std::optional<framework::TensorMeta> element;
};

struct SavedOp : framework::OpDesc {
  // The attributes whose values are in variables.
  framework::SlotMap variable_attrs;

  // What Paddlet would need in order to run it, each as a phrase.
  framework::Strings unsupported;

  // Whether the reader has already given it Paddlet's names.
  bool is_respelled = false;

  // The outputs that only training uses, and Paddlet does not compute.
  framework::SlotMap side_outputs;
};

struct SavedBlock {
  int parent = -1;
  std::map<std::string, SavedVar, std::less<>> vars;
  std::vector<SavedOp> ops;
};

struct SavedProgram {
  // The declaration in `block` or an enclosing one, or null.
  const SavedVar* Find(std::string_view name, int block) const;

  // Every block's parent comes before it.
  std::vector<SavedBlock> blocks;
  framework::Strings inputs;
  framework::Strings outputs;
  int64_t release = 0;      // The earliest that can have written it.
  framework::Strings kept;  // More variables that may be fetched.
};

// A variable for an array of such tensors.
SavedVar ArrayOf(const SavedVar& element);

// Makes up names for variables.
class NameMaker {
 public:
  void Reserve(const std::string& name) { taken_.insert(name); }

  // `wish`, or if that is taken, something like it.
  std::string Make(const std::string& wish);

 private:
  std::unordered_set<std::string> taken_;
  int64_t next_ = 0;
};

// Of an attribute or a slot, if there is one of that name.
void Rename(SavedOp& op, const std::string& from, const std::string& to);

// Gives the op Paddlet's type, and its names for attributes and slots.
void Respell(SavedOp& op, const std::string& type,
             const framework::Spelling& from);

// The block that an op runs, if any.
std::optional<int> BlockOf(const framework::OpDesc& op);

// The readers throw ValueError. Each is defined in the file of its format.

class JsonValue;
SavedProgram ReadPir(JsonValue root);

struct ProtobufFile {
  SavedProgram program;
  std::string
      paddlet_json;  // If Paddlet wrote the file, and nobody changed it.
};
// Nothing if the bytes are no protobuf message with a block in it.
std::optional<ProtobufFile> ReadProtobuf(std::string_view bytes);
std::string WriteProtobuf(const ProtobufFile& file);

// The persistable variable that Import adds for a program's random ops. It
// counts their draws from a random start, and is in no file of weights.
inline constexpr const char* kRandomStep = "paddlet.random_step";

// The variable that has another's LoD, as offsets.
inline std::string LodOf(const std::string& name) { return name + ".lod"; }

// Throws ValueError, with all that Paddlet lacks, or with a fault of the
// program.
framework::ProgramDesc Import(SavedProgram saved);

SavedProgram Export(const framework::ProgramDesc& program);

}  // namespace paddle::io
