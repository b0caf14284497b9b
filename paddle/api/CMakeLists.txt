paddlet_sources(paddlet_api api COLD
  c_api.cc
  computation.cc
  eager.cc
  gradients.cc
  layers.cc
  optimizers.cc
  plugins.cc
  predictor.cc
  training.cc)
