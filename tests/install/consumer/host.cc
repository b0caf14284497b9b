// A program with its own glog, gflags and protobuf, in which Paddlet is a
// guest.

#include <gflags/gflags.h>
#include <glog/logging.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/text_format.h>
#include <paddle/paddlet.h>

#include <iostream>

// Names that a careless library might have taken.
DEFINE_int32(num_threads, 0, "The host's own.");
DEFINE_string(model, "", "The folder of a model with x0.npy and y.npy.");

int main(int argc, char** argv) {
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  const paddle::Predictor predictor(FLAGS_model);
  google::InitGoogleLogging(argv[0]);  // It aborts if it is called twice.

  const paddle::Tensor y =
      predictor.Run({{"x0", paddle::LoadNpy(FLAGS_model + "/x0.npy")}})[0];
  const paddle::Tensor expected = paddle::LoadNpy(FLAGS_model + "/y.npy");
  CHECK_NEAR(y.data<float>()[0], expected.data<float>()[0], 1e-5);

  google::protobuf::Value threads;
  CHECK(google::protobuf::TextFormat::ParseFromString(
      "number_value: " + std::to_string(paddle::NumThreads()), &threads));
  std::cout << FLAGS_num_threads << ' ' << threads.number_value() << '\n';
  try {
    paddle::LoadPlugin("missing.so");
  } catch (const paddle::IoError& error) {
    std::cout << error.what() << '\n';
  }
}
