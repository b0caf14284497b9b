target_sources(paddlet_objects PRIVATE
  c_api.cc
  gradients.cc
  layers.cc
  ops.cc
  optimizers.cc
  plugins.cc
  predictor.cc
  program.cc
  training.cc)
