target_sources(paddlet_objects PRIVATE
  gradients.cc
  layers.cc
  ops.cc
  optimizers.cc
  predictor.cc
  program.cc
  training.cc)
