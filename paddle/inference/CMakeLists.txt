paddlet_sources(paddlet_api inference COLD
  config.cc
  paddle_inference_api.cc
  session.cc
  slot.cc)

# The shared library, for a program written for Paddle Inference: the headers are found by their
# bare names, and C++20 is not asked for.
add_library(paddlet_inference INTERFACE)
add_library(paddlet::inference ALIAS paddlet_inference)
set_target_properties(paddlet_inference PROPERTIES EXPORT_NAME inference)
target_include_directories(paddlet_inference INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${PROJECT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/paddlet/paddle/inference>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/paddlet>)
target_link_libraries(paddlet_inference INTERFACE $<LINK_ONLY:paddlet::paddlet>)
