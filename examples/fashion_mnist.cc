// Trains an MLP on Fashion-MNIST, and plots its loss in loss.svg.
//
// Usage: fashion_mnist [FOLDER [EPOCHS]]

#include <paddle/paddlet.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

using paddle::DataType;
using paddle::Tensor;
using paddle::Var;

constexpr int64_t kPixels = int64_t{28} * 28;
constexpr int64_t kBatch = 128;

// The bytes of an IDX file after its header. zlib reads plain files too.
Tensor ReadIdx(const std::string& path, int64_t header, int64_t row) {
  gzFile file = gzopen((path + ".gz").c_str(), "rb");
  if (file == nullptr) file = gzopen(path.c_str(), "rb");
  if (file == nullptr) throw paddle::IoError("cannot open ", path, "[.gz]");
  std::vector<uint8_t> bytes;
  gzseek(file, header, SEEK_SET);
  for (int byte = 0; (byte = gzgetc(file)) >= 0;)
    bytes.push_back(static_cast<uint8_t>(byte));
  if (gzclose(file) != Z_OK || bytes.empty() || std::ssize(bytes) % row != 0)
    throw paddle::IoError(path, " is damaged");
  return Tensor::Of<uint8_t>({std::ssize(bytes) / row, row}, bytes);
}

paddle::FeedMap ReadPart(const std::string& prefix) {
  return {{"images", ReadIdx(prefix + "-images-idx3-ubyte", 16, kPixels)},
          {"labels", ReadIdx(prefix + "-labels-idx1-ubyte", 8, 1)}};
}

void Plot(const std::vector<float>& losses) {
  std::ofstream svg("loss.svg");
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 600 300'>"
      << "<text x='40' y='20'>Loss by step, from 0 to " << losses[0]
      << "</text><polyline fill='none' stroke='teal' points='";
  for (double step = 0; const float loss : losses) {
    svg << 600 * step++ / static_cast<double>(losses.size()) << ','
        << 300 * (1 - loss / losses[0]) << ' ';
  }
  if (!(svg << "'/></svg>\n").flush())
    throw paddle::IoError("cannot write loss.svg");
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string folder =
      argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  const int64_t epochs = std::max(argc > 2 ? std::stoi(argv[2]) : 10, 1);
  paddle::FeedMap train = ReadPart(folder + "/train");
  paddle::FeedMap test = ReadPart(folder + "/t10k");

  // Each run is fed all of the data, which is not copied, and the rows to take.
  paddle::Program program;
  const Var rows = program.Input("rows", DataType::kInt64, {-1});
  const auto take = [&](const char* name, int64_t size) {
    const Var all = program.Input(name, DataType::kUInt8, {-1, size});
    return program.AppendOp("gather", {{"X", all}, {"Index", rows}});
  };
  const Var labels = Cast(take("labels", 1), DataType::kInt64);
  const Var hidden = Relu(Linear(take("images", kPixels) / 255, 256));
  const Var logits = Linear(Relu(Linear(hidden, 128)), 10);
  const paddle::Program accuracy =
      paddle::ForInference({Mean(ArgMax(logits, 1, true) == labels)});
  program.Output("loss", Mean(CrossEntropy(logits, labels)));
  Minimize(program.Find("loss"),
           {.optimizer = paddle::AdamW(),
            .learning_rate = program.Input("rate", DataType::kFloat64, {})});

  paddle::Executor executor;
  executor.Run(program.startup());
  std::vector<int64_t> order(train["labels"].numel());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 engine;  // NOLINT(*-random-generator-seed): runs repeat.
  const int64_t batch = std::min(kBatch, std::ssize(order));
  const int64_t per_epoch = std::ssize(order) / batch;
  std::vector<float> losses;
  for (int64_t step = 0; step < epochs * per_epoch; ++step) {
    if (step % per_epoch == 0) std::ranges::shuffle(order, engine);
    const double done =
        static_cast<double>(step) / static_cast<double>(epochs * per_epoch);
    const auto first = order.begin() + step % per_epoch * batch;
    train["rows"] = Tensor::Of<int64_t>({batch}, {first, first + batch});
    train["rate"] = Tensor::Of<double>({}, {2e-3 * (1 - done)});
    losses.push_back(executor.Run(program, train)[0].data<float>()[0]);
    if (step % 50 == 0) {
      std::string bar(std::lround(40 * done), '#');
      bar.resize(40, '.');
      std::cerr << "\r[" << bar << "] loss " << losses.back() << "   ";
    }
  }
  Plot(losses);

  order.resize(test["labels"].numel());
  std::iota(order.begin(), order.end(), 0);
  test["rows"] = Tensor::Of<int64_t>({std::ssize(order)}, order);
  std::cout << "\ntest accuracy "
            << executor.Run(accuracy, test)[0].data<float>()[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
