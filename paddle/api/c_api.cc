#include "paddle/c_api.h"

#include <cxxabi.h>

#include <deque>
#include <new>
#include <span>
#include <string>
#include <vector>

#include "paddle/paddlet.h"

namespace paddle {
namespace {

// Views for C, with what they point to.
class Listing {
 public:
  void Add(const std::string& name, const TensorMeta& meta,
           const Tensor& value = {}) {
    const Entry& entry = entries_.emplace_back(
        Entry{name, StrCat(meta.dtype), meta.dims, value});
    views_.push_back({entry.name.c_str(), entry.dtype.c_str(),
                      static_cast<size_t>(entry.dims.rank()),
                      entry.dims.begin(), entry.value.raw_data()});
  }

  static const paddlet_tensor* Views(const Listing* listing, size_t* count) {
    if (count != nullptr) *count = listing ? listing->views_.size() : 0;
    return listing ? listing->views_.data() : nullptr;
  }

 private:
  struct Entry {
    std::string name;
    std::string dtype;
    Dims dims;
    Tensor value;
  };

  std::deque<Entry> entries_;  // They never move.
  std::vector<paddlet_tensor> views_;
};

thread_local std::string last_error;

template <typename... Kinds>
bool Is(const std::exception& error) {
  return ((dynamic_cast<const Kinds*>(&error) != nullptr) || ...);
}

paddlet_status StatusOf(const std::exception& error) {
  if (Is<ValueError>(error)) return PADDLET_VALUE_ERROR;
  if (Is<TypeError>(error)) return PADDLET_TYPE_ERROR;
  if (Is<OverflowError, ZeroDivisionError>(error))
    return PADDLET_ARITHMETIC_ERROR;
  if (Is<OutOfMemoryError, std::bad_alloc>(error)) return PADDLET_OUT_OF_MEMORY;
  if (Is<IoError>(error)) return PADDLET_IO_ERROR;
  return Is<DeviceError>(error) ? PADDLET_DEVICE_ERROR : PADDLET_OTHER_ERROR;
}

paddlet_status Attempt(platform::FunctionRef<void()> work) {
  try {
    work();
    return PADDLET_OK;
  } catch (const std::exception& error) {
    try {
      last_error = error.what();
    } catch (const std::bad_alloc&) {
      last_error = "out of memory";  // Short enough to need none.
    }
    return StatusOf(error);
  } catch (const abi::__forced_unwind&) {
    throw;  // The thread is being cancelled.
  } catch (...) {
    last_error = "unknown error";
    return PADDLET_OTHER_ERROR;
  }
}

template <typename T>
T* NotNull(T* pointer, const char* what) {
  if (pointer == nullptr) throw ValueError(what, " is null");
  return pointer;
}

Tensor Wrap(const paddlet_tensor& given) try {
  const Dims dims(std::span(
      given.rank == 0 ? nullptr : NotNull(given.shape, "shape"), given.rank));
  return Tensor::Wrap(const_cast<void*>(given.data),
                      framework::ParseDataType(NotNull(given.dtype, "dtype")),
                      dims, DenseStrides(dims));
} catch (Error& error) {
  error.AddContext("the input " + Quote(given.name));
  throw;
}

FeedMap FeedOf(const paddlet_tensor* inputs, size_t count) {
  FeedMap feed;
  for (size_t i = 0; i < count; ++i) {
    const char* name = NotNull(NotNull(inputs, "inputs")[i].name, "a name");
    if (!feed.emplace(name, Wrap(inputs[i])).second)
      throw ValueError("the input ", Quote(name), " is given twice");
  }
  return feed;
}

}  // namespace
}  // namespace paddle

struct paddlet_model : paddle::Listing {
  paddle::Predictor predictor;
};

struct paddlet_results : paddle::Listing {};

const char* paddlet_version() { return PADDLET_VERSION; }

const char* paddlet_last_error() { return paddle::last_error.c_str(); }

paddlet_status paddlet_set_num_threads(int count) {
  return paddle::Attempt([&] { paddle::SetNumThreads(count); });
}

paddlet_status paddlet_load_plugin(const char* path) {
  return paddle::Attempt(
      [&] { paddle::LoadPlugin(paddle::NotNull(path, "path")); });
}

static paddlet_status Load(const char* path, const char* device, bool with_lod,
                           paddlet_model** model) {
  return paddle::Attempt([&] {
    *paddle::NotNull(model, "model") = nullptr;
    const auto place = paddle::platform::ParsePlace(device ? device : "cpu");
    paddle::Model loaded = paddle::LoadModel(paddle::NotNull(path, "path"));
    if (with_lod) loaded = paddle::WithLod(std::move(loaded));
    paddle::Listing inputs;
    for (const std::string& name : loaded.program.inputs())
      inputs.Add(name, loaded.program.FindVar(name)->meta);
    *model = new paddlet_model{std::move(inputs),
                               paddle::Predictor(std::move(loaded), place)};
  });
}

paddlet_status paddlet_load(const char* path, const char* device,
                            paddlet_model** model) {
  return Load(path, device, /*with_lod=*/false, model);
}

paddlet_status paddlet_load_with_lod(const char* path, const char* device,
                                     paddlet_model** model) {
  return Load(path, device, /*with_lod=*/true, model);
}

void paddlet_free_model(paddlet_model* model) { delete model; }

const paddlet_tensor* paddlet_inputs(const paddlet_model* model,
                                     size_t* count) {
  return paddle::Listing::Views(model, count);
}

paddlet_status paddlet_run(const paddlet_model* model,
                           const paddlet_tensor* inputs, size_t count,
                           paddlet_results** results) {
  return paddle::Attempt([&] {
    *paddle::NotNull(results, "results") = nullptr;
    const auto& predictor = paddle::NotNull(model, "model")->predictor;
    auto outputs = std::make_unique<paddlet_results>();
    for (size_t i = 0;
         const auto& output : predictor.Run(paddle::FeedOf(inputs, count)))
      outputs->Add(predictor.output_names()[i++], output.meta(), output);
    *results = outputs.release();
  });
}

void paddlet_free_results(paddlet_results* results) { delete results; }

const paddlet_tensor* paddlet_outputs(const paddlet_results* results,
                                      size_t* count) {
  return paddle::Listing::Views(results, count);
}
