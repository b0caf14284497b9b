// Outputs that the caller provides, and the bounds of what a kernel touches.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "paddle/testing/gpu_share.h"
#include "paddle/testing/mirror.h"
#include "paddle/testing/scoped_settings.h"
#include "platform/device_context.h"
#include "platform/threads/threads.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/common/prepared_op.h"

namespace paddle::test {
namespace {

void CheckIntoOn(Place place, const std::string& type,
                 const std::vector<NamedTensor>& inputs,
                 const framework::AttributeMap& attrs, const Tensor& expected,
                 const Tensor& memory, Tensor out) {
  const Tensor before = memory.Clone();
  const Tensor out_before = out.Clone();
  const PreparedOp op(type, inputs, attrs, place);
  for (const int threads : {1, 3}) {
    platform::SetNumThreads(threads);
    op.Run(out);
    EXPECT_TRUE(TensorsMatch(out, expected.BroadcastTo(out.dims()),
                             MaxUlps(type, out.dtype())));
    out.CopyFrom(out_before);
    EXPECT_TRUE(TensorsMatch(memory, before));
  }
}

// Checks the result on every place, and that the rest of `memory`, which is
// dense and holds `out`, is left as it was.
void CheckInto(const std::string& type, const std::vector<NamedTensor>& inputs,
               const framework::AttributeMap& attrs, const Tensor& expected,
               const Tensor& memory, const Tensor& out) {
  SCOPED_TRACE(StrCat(type, " into ", out.meta(), " strides ", out.strides()));
  const ScopedSettings settings;
  ForEachIsa([&] {
    CheckIntoOn(CPUPlace(), type, inputs, attrs, expected, memory, out);
  });
  for (const Place place : PlacesForNextCase(/*compiles_kernels=*/true)) {
    if (place.is_cpu()) continue;
    SCOPED_TRACE(place);
    const Tensor copy = Mirror(memory, place);
    const auto move = [&](const Tensor& view) {
      return view.MayOverlap(memory) ? Rebase(view, memory, copy)
                                     : Mirror(view, place);
    };
    std::vector<NamedTensor> moved = inputs;
    for (NamedTensor& input : moved) input.tensor = move(input.tensor);
    CheckIntoOn(place, type, moved, attrs, expected, copy, move(out));
  }
}

void CheckBinaryInto(const std::string& type, const Tensor& x, const Tensor& y,
                     const Tensor& memory, const Tensor& out) {
  CheckInto(type, {{"X", x}, {"Y", y}}, {}, BinaryReference(type, x, y), memory,
            out);
}

// The bytes of a dense tensor, as a vector of another type.
Tensor Reinterpret(Tensor tensor, DataType dtype) {
  return Tensor::Wrap(tensor.raw_data(), dtype,
                      {ByteSize(tensor.meta()) / SizeOf(dtype)}, {1});
}

TEST(OverlapTest, EveryBinaryOpInPlace) {
  Sampler sampler;
  for (const std::string& type : BinaryOpTypes()) {
    for (const DataType dtype : DataTypesOf(type)) {
      const Tensor x = sampler.Bits(dtype, {531});
      const Tensor y = ValidY(type, sampler.Bits(dtype, {531}));
      const Tensor expected = BinaryReference(type, x, y);
      if (expected.dtype() != dtype) continue;
      framework::AttributeMap attrs;
      if (type == "elementwise_div") attrs.emplace("zero_division", "zero");
      CheckInto(type, {{"X", x}, {"Y", y}}, attrs, expected, x, x);
      CheckInto(type, {{"X", x}, {"Y", y}}, attrs, expected, y, y);
    }
  }
}

TEST(OverlapTest, EveryUnaryOpInPlace) {
  Sampler sampler;
  for (const std::string& type : UnaryOpTypes()) {
    for (const DataType dtype : DataTypesOf(type)) {
      const Tensor x = sampler.Ordinary(dtype, {531});
      const Tensor expected = UnaryReference(type, x);
      if (expected.dtype() != dtype) continue;
      CheckInto(type, {{"X", x}}, {}, expected, x, x);
    }
  }
}

TEST(OverlapTest, AnOutputShiftedFromItsInput) {
  constexpr int64_t kLength = 20'000;
  const Tensor memory = Sampler().Ordinary(kInt32, {2 * kLength});
  const auto at = [&](int64_t start) {
    return memory.Slice(0, start, kLength);
  };
  for (const int64_t shift : Ints{1, 7, 16, 1024, kLength - 1}) {
    CheckBinaryInto("elementwise_mod", at(0), at(1), memory, at(shift));
    CheckBinaryInto("elementwise_mod", at(shift), at(0), memory, at(0));
  }
}

TEST(OverlapTest, AnInputThatIsAnotherViewOfTheOutput) {
  const Tensor m = Sampler().Ordinary(kInt64, {90, 90});
  for (const Tensor& view :
       {m, m.Transpose({1, 0}), m.Slice(0, 89, 90, -1), m.Slice(0, 0, 1),
        m.Slice(1, 45, 1), m.View({}, {}, 100)}) {
    CheckBinaryInto("elementwise_sub", m, view, m, m);
    CheckBinaryInto("elementwise_floordiv", m, view, m, m);
  }
}

TEST(OverlapTest, AnInputOfAnotherWidthAtTheSameAddress) {
  constexpr int64_t kLength = 20'000;
  const Tensor memory = Sampler().Bits(kInt64, {kLength});
  const auto as = [&](DataType dtype) {
    return Reinterpret(memory, dtype).Slice(0, 0, kLength);
  };
  CheckBinaryInto("elementwise_add", as(kInt8), memory, memory, memory);
  CheckBinaryInto("less_than", memory, as(kInt16), memory, as(kBool));
  for (const DataType from : {kInt8, kInt32, kFloat64}) {
    for (const DataType to : {kInt16, kFloat32, kInt64}) {
      CheckInto("cast", {{"X", as(from)}}, {{"out_dtype", to}},
                ReferenceOf(
                    OpTest("cast").Input("X", as(from)).Attr("out_dtype", to)),
                memory, as(to));
    }
  }
}

TEST(OverlapTest, OpsOfSeveralStepsInPlaceOnTheirLastOperand) {
  Sampler sampler;
  const Tensor x = sampler.Ordinary(kFloat32, {5000});
  const Tensor y = sampler.Ordinary(kFloat32, {5000});
  const Tensor raised = BinaryReference("elementwise_max", x, Scalar(-1));
  CheckInto("clip", {{"X", x}, {"Max", y}}, {{"min", -1}},
            BinaryReference("elementwise_min", raised, y), y, y);
  const Tensor condition = sampler.Bits(kBool, x.dims());
  CheckInto("where", {{"Condition", condition}, {"X", x}, {"Y", y}}, {},
            ReferenceOf(OpTest("where")
                            .Input("Condition", condition)
                            .Input("X", x)
                            .Input("Y", y)),
            y, y);
}

TEST(OverlapTest, ShapeOpsOntoTheirInput) {
  const Tensor m = Iota(kInt32, {2, 3});
  CheckInto("assign", {{"X", m.Slice(1, 2, 3, -1)}}, {},
            MakeTensor(kInt32, {2, 3}, {2, 1, 0, 5, 4, 3}), m, m);
  CheckInto("reshape2", {{"X", m.Transpose({1, 0})}}, {{"shape", Ints{2, 3}}},
            MakeTensor(kInt32, {2, 3}, {0, 3, 1, 4, 2, 5}), m, m);
  const Tensor column = m.Slice(1, 1, 1);
  const Tensor columns = MakeTensor(kInt32, {2, 3}, {1, 1, 1, 4, 4, 4});
  CheckInto("tile", {{"X", column}}, {{"repeat_times", Ints{3}}}, columns, m,
            m);
  CheckInto("expand_v2", {{"X", column}}, {{"shape", Ints{2, 3}}}, columns, m,
            m);
}

TEST(OverlapTest, RandomViewsOfOneMemory) {
  Sampler sampler;
  for (int i = 0; i < 400; ++i) {
    const Dims dims = sampler.Shape();
    const DataType dtype = sampler.Pick(std::array{kInt8, kFloat16, kInt64});
    const Tensor x = sampler.Scatter(Tensor(dtype, sampler.Shrink(dims)));
    const Tensor y = sampler.Scatter(Tensor(dtype, sampler.Shrink(dims)));
    const Tensor out = sampler.Scatter(Tensor(dtype, dims));

    // How far a layout reaches in one direction from its first element.
    const auto reach = [](const Tensor& layout, int direction) {
      int64_t total = 0;
      for (int axis = 0; axis < layout.rank(); ++axis) {
        total += std::max<int64_t>(layout.dims()[axis] - 1, 0) *
                 std::max<int64_t>(direction * layout.strides()[axis], 0);
      }
      return total;
    };
    int64_t size = 0;
    for (const Tensor& layout : {x, y, out}) {
      size = std::max(size, reach(layout, -1) + reach(layout, 1) + 3);
    }
    const Tensor memory = sampler.Bits(dtype, {size});
    const auto place = [&](const Tensor& layout) {
      return memory.View(layout.dims(), layout.strides(),
                         reach(layout, -1) + sampler.Between(0, 2));
    };
    CheckBinaryInto("elementwise_sub", place(x), place(y), memory, place(out));
  }
}

TEST(OutputTest, MayBeLargerThanTheResult) {
  const Tensor out = Iota(kInt32, {3, 2, 70});
  CheckBinaryInto("elementwise_mul", Iota(kInt32, {70}), Iota(kInt32, {2, 1}),
                  out, out);
  CheckBinaryInto("elementwise_sub", Vector(kInt32, {5}), Vector(kInt32, {3}),
                  out, out);
}

TEST(OutputTest, DoesNotShiftTheAxisWhenLargerThanTheResult) {
  const Tensor x = Iota(kInt32, {3, 3});
  const Tensor y = Vector(kInt32, {10, 20, 30});
  const Tensor out = Iota(kInt32, {3, 3, 3});
  CheckInto("elementwise_add", {{"X", x}, {"Y", y}}, {{"axis", 0}},
            BinaryReference("elementwise_add", x, y.Reshape({3, 1})), out, out);
}

TEST(OutputTest, IsUnchangedByARefusedCall) {
  const Tensor x = Iota(kInt32, {2, 3});
  const PreparedOp op("elementwise_add", {{"X", x}}, {{"scalar_y", 1}});
  const Tensor out = Iota(kInt32, {3});
  EXPECT_THROW(op.Run(out), ValueError);
  EXPECT_TRUE(TensorsMatch(out, Iota(kInt32, {3})));
}

// A page between two that fault when touched.
class FencedPage {
 public:
  FencedPage() {
    const size_t size = size_;
    void* start =
        mmap(nullptr, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    mapping_.reset(start, [size](void* pages) { munmap(pages, 3 * size); });
    page_ = static_cast<std::byte*>(start) + size;
    if (mprotect(page_, size, PROT_READ | PROT_WRITE) != 0) {
      throw std::bad_alloc();
    }
  }

  // A copy of a vector, against one fence or the other.
  Tensor Hold(const Tensor& vector, bool at_end) const {
    std::byte* data = page_ + (at_end ? size_ - ByteSize(vector.meta()) : 0);
    Tensor view = Tensor::Wrap(data, vector.dtype(), vector.dims(), {1});
    view.CopyFrom(vector);
    return view;
  }

 private:
  int64_t size_ = sysconf(_SC_PAGESIZE);
  std::shared_ptr<void> mapping_;
  std::byte* page_ = nullptr;
};

TEST(BoundsTest, NoLoopReadsOutsideItsInput) {
  Sampler sampler;
  const FencedPage page;
  for (const DataType dtype : kAllDataTypes) {
    for (const int64_t length : {1, 3, 15, 17, 63, 65}) {
      for (const bool at_end : {false, true}) {
        const Tensor x = page.Hold(sampler.Ordinary(dtype, {length}), at_end);
        CheckBinary("elementwise_floordiv", x, x);
        CheckBinary("elementwise_mod", x, Scalar(7));
        CheckBinary("less_than", x, Vector(kFloat64, {1}));
        CheckUnary("tanh", x);
      }
    }
  }
}

}  // namespace
}  // namespace paddle::test
