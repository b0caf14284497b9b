paddlet_sources(paddlet_api api COLD
  c_api.cc
  gradients.cc
  layers.cc
  optimizers.cc
  plugins.cc
  predictor.cc
  training.cc)

paddlet_sources(paddlet_api functions COLD
  arrays.cc
  functional.cc
  schedules.cc)

paddlet_sources(paddlet_api eager
  computation.cc
  eager.cc)
