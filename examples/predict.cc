// Runs a model of one input. Usage: predict MODEL INPUT.npy

#include <paddle/paddlet.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: predict MODEL INPUT.npy\n";
    return 2;
  }
  const paddle::Predictor predictor(argv[1]);
  const paddle::FeedMap feed = {
      {predictor.input_names().at(0), paddle::LoadNpy(argv[2])}};
  for (const paddle::Tensor& output : predictor.Run(feed))
    std::cout << output << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
