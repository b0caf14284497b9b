#include "paddle/io/model/weights.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <span>
#include <string>

#include "framework/ir/graph.h"
#include "paddle/io/elements.h"
#include "paddle/io/file_format.h"
#include "paddle/io/input_file.h"
#include "paddle/io/model/dialect.h"
#include "paddle/io/model/paddle_program.pb.h"
#include "platform/errors.h"
#include "platform/memory/host_pool.h"

namespace paddle::io {
namespace {

namespace fs = std::filesystem;
using framework::DataType;
using framework::ProgramDesc;
using framework::Tensor;
using framework::TensorMeta;
using framework::VarDesc;
using std::string_view_literals::operator""sv;

// Bytes in memory, or else in a file, which are read straight into tensors.
class Source {
 public:
  explicit Source(std::string_view bytes)
      : bytes_(bytes), left_(bytes.size()) {}
  Source(InputFile& file, size_t size) : file_(&file), left_(size) {}

  size_t left() const { return left_; }

  std::string Peek() const {
    return file_ ? file_->Peek(kSignatureBytes)
                 : std::string(bytes_.substr(0, kSignatureBytes));
  }

  void Require(uint64_t size) const {
    if (size > left_) {
      throw ValueError("the file ends too soon: ", size,
                       " bytes are needed, and ", left_, " are left");
    }
  }

  void Read(void* to, size_t size) {
    Require(size);
    const std::span buffer(static_cast<std::byte*>(to), size);
    if (file_ == nullptr) {
      std::ranges::copy(
          std::as_bytes(std::span(bytes_).last(left_).first(size)),
          buffer.begin());
    } else if (file_->Read(buffer) != size) {
      throw IoError("the file shrank while it was read");
    }
    left_ -= size;
  }

  template <typename Number>
  Number Read() {
    Number number = 0;
    Read(&number, sizeof(number));
    return number;
  }

  std::string ReadText(uint64_t size) {
    Require(size);
    std::string text(size, '\0');
    Read(text.data(), size);
    return text;
  }

 private:
  InputFile* file_ = nullptr;
  std::string_view bytes_;
  size_t left_;
};

void ReadVersion(Source& source) {
  const auto version = source.Read<uint32_t>();
  if (version == 0) return;
  throw ValueError("this is no tensor record: its version is ", version,
                   "; expected 0");
}

TensorMeta ReadHeader(Source& source) {
  ReadVersion(source);
  // The offsets of sequences mean nothing for a weight.
  for (auto levels = source.Read<uint64_t>(); levels > 0; --levels)
    source.ReadText(source.Read<uint64_t>());
  ReadVersion(source);
  paddlet::saved::TensorType type;
  if (!type.ParseFromString(source.ReadText(source.Read<uint32_t>())))
    throw ValueError("the description of its type and shape is corrupt");
  const std::optional<DataType> dtype = TypeWithCode(type.element());
  if (!dtype)
    throw ValueError("it has the type ", ForeignTypeName(type.element()),
                     ", which Paddlet lacks");
  return {*dtype, framework::Ints(type.sizes().begin(), type.sizes().end())};
}

Tensor ReadRecord(Source& source, const VarDesc& var) {
  try {
    TensorMeta meta = ReadHeader(source);
    // PaddleSlim declares its scales as vectors, and stores them as one row or
    // one number. For its weights, see WidenQuantised.
    const bool may_widen =
        meta.dtype == DataType::kInt8 && var.meta.dtype == DataType::kFloat32;
    if (var.meta.dims.rank() == 1) {
      if (meta.dims.rank() == 0) meta.dims = {1};
      if (meta.dims.rank() == 2 && meta.dims[0] == 1)
        meta.dims = {meta.dims[1]};
    }
    if ((meta.dtype != var.meta.dtype && !may_widen) || !meta.dims.is_known() ||
        !MayBeEqual(meta.dims, var.meta.dims)) {
      throw ValueError("it is ", meta, ", but the program declares ", var.meta,
                       "; are these another model's weights?");
    }
    source.Require(ByteSize(meta));
    Tensor tensor(meta.dtype, meta.dims);
    source.Read(tensor.raw_data(), ByteSize(meta));
    if (meta.dtype == DataType::kBool) {
      for (std::byte& byte : std::span(tensor.raw_data(), tensor.numel()))
        byte = std::byte{byte != std::byte{0}};
    }
    return tensor;
  } catch (Error& error) {
    error.AddContext("the weight " + Quote(var.name));
    throw;
  }
}

std::vector<VarDesc> Persistables(const ProgramDesc& program) {
  std::vector<VarDesc> vars;
  for (const auto& [name, var] : program.block().vars) {
    if (var.persistable) vars.push_back(var);
  }
  return vars;
}

// PaddleSlim declares as float32 the weights that it stores as int8.
Weights WidenQuantised(Weights weights, const ProgramDesc& program) {
  std::set<std::string> scaled;
  for (const framework::BlockDesc& block : program.blocks()) {
    for (const framework::OpDesc& op : block.ops) {
      if (op.type.find("dequantize") == std::string::npos) continue;
      for (const auto& [slot, names] : op.inputs)
        scaled.insert(names.begin(), names.end());
    }
  }
  for (auto& [name, weight] : weights) {
    const TensorMeta& declared = program.FindVar(name)->meta;
    if (weight.dtype() == declared.dtype) continue;
    if (!scaled.contains(name)) {
      throw ValueError("the weight ", Quote(name), " is ", weight.meta(),
                       ", but the program declares ", declared,
                       "; are these a quantised model's weights?");
    }
    Tensor floats(DataType::kFloat32, weight.dims());
    std::copy_n(weight.data<int8_t>(), weight.numel(), floats.data<float>());
    weight = floats;
  }
  return weights;
}

void ReadRecords(Source source, std::span<const VarDesc> vars,
                 Weights& weights) {
  if (const std::string start = source.Peek(); !start.starts_with("\0\0\0\0"sv))
    RefuseOtherFormats(start);
  const platform::ScopedWeightMemory for_weights;
  for (const VarDesc& var : vars) weights[var.name] = ReadRecord(source, var);
  if (source.left() > 0) {
    throw ValueError(
        "there are ", source.left(),
        " bytes after the last weight; are these another model's weights?");
  }
}

// More than their records can take, so that an endless stream is not read on.
size_t MostBytesOf(std::span<const VarDesc> vars) {
  constexpr size_t kMostHeader = 1 << 16;
  constexpr size_t kMostUndeclared = size_t{1} << 30;
  size_t total = 1;
  for (const VarDesc& var : vars) {
    const size_t bytes =
        var.meta.dims.is_known() ? ByteSize(var.meta) : kMostUndeclared;
    if (__builtin_add_overflow(total, kMostHeader + bytes, &total))
      return SIZE_MAX;
  }
  return total;
}

void LoadRecords(const fs::path& path, std::span<const VarDesc> vars,
                 Weights& weights) {
  try {
    InputFile file(path);
    if (const std::optional<size_t> size = file.Remaining())
      return ReadRecords({file, *size}, vars, weights);
    ReadRecords(Source(file.ReadUpTo(MostBytesOf(vars))), vars, weights);
  } catch (Error& error) {
    error.AddContext("cannot read " + Quote(path.native()));
    throw;
  }
}

fs::path FileOf(const VarDesc& var, const fs::path& folder) {
  const fs::path name = var.name;
  // The file itself may be a link, as those in a download cache are.
  const auto passes_a_link = [&] {
    fs::path parent = folder;
    std::error_code ignored;
    return std::ranges::any_of(name.parent_path(), [&](const fs::path& part) {
      return fs::is_symlink(parent /= part, ignored);
    });
  };
  if (name.is_absolute() || var.name.find('\0') != std::string::npos ||
      std::ranges::count(name, fs::path("..")) > 0 || passes_a_link()) {
    throw ValueError("cannot read the weights in ", Quote(folder.native()),
                     ": the name ", Quote(var.name),
                     " would lead outside that folder");
  }
  return folder / name;
}

// In any other order, each file would take a pass over the archive. A missing
// file comes first, to be reported at once.
void SortAsStored(std::vector<VarDesc>& vars, const Archive& archive,
                  const fs::path& folder) {
  std::ranges::sort(vars, {}, [&](const VarDesc& var) {
    const fs::path file = FileOf(var, folder);
    return archive.HasFile(file) ? archive.Find(file).index : -1;
  });
}

template <typename Number>
void Append(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

}  // namespace

bool HasWeights(const ProgramDesc& program) {
  return !Persistables(program).empty();
}

Weights ParseWeights(std::string_view bytes, const ProgramDesc& program) {
  Weights weights;
  ReadRecords(Source(bytes), Persistables(program), weights);
  return WidenQuantised(std::move(weights), program);
}

Weights LoadWeights(const fs::path& file_or_folder, const Archive* archive,
                    const ProgramDesc& program) {
  std::vector<VarDesc> vars = Persistables(program);
  Weights weights;
  if (std::error_code ignored;
      archive ? archive->HasFolder(file_or_folder)
              : fs::is_directory(file_or_folder, ignored)) {
    if (archive) SortAsStored(vars, *archive, file_or_folder);
    for (const VarDesc& var : vars)
      LoadRecords(FileOf(var, file_or_folder), {&var, 1}, weights);
  } else {
    LoadRecords(file_or_folder, vars, weights);
  }
  return WidenQuantised(std::move(weights), program);
}

void RequireWeightsFit(const Model& model) {
  framework::Strings names;
  for (const VarDesc& var : Persistables(model.program)) {
    const auto found = model.weights.find(var.name);
    if (found == model.weights.end() || !found->second.defined())
      throw ValueError("the weight ", Quote(var.name), " is missing; expected ",
                       var.meta);
    framework::RequireAsDeclared("weight", var.name, found->second.meta(),
                                 var.meta);
    names.push_back(var.name);
  }
  for (const auto& [name, tensor] : model.weights) {
    if (!std::ranges::binary_search(names, name))
      throw NameError("the program has no persistable variable ", Quote(name),
                      Suggest(name, names));
  }
}

void WriteWeights(const Weights& weights, platform::AtomicFile& file) {
  for (const auto& [name, given] : weights) {
    const Tensor tensor = given.To(CPUPlace());
    paddlet::saved::TensorType type;
    type.set_element(CodeOf(tensor.dtype()));
    type.mutable_sizes()->Assign(tensor.dims().begin(), tensor.dims().end());
    const std::string description = type.SerializeAsString();
    std::string header;
    Append(header, uint32_t{0});  // The record's version.
    Append(header, uint64_t{0});  // Levels of sequences.
    Append(header, uint32_t{0});  // The tensor's version.
    Append(header, static_cast<uint32_t>(description.size()));
    file.Write(header + description);
    WriteElements(tensor, file);
  }
}

}  // namespace paddle::io
