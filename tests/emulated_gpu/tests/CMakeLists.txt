# The op tests and these, on the emulator. scripts/test-emulated-gpu runs them.
add_executable(emulated_test)
paddlet_test_sources(emulated_test
  counts_test.cc
  inference_test.cc
  memory_test.cc
  ranks_test.cc
  recovery_test.cc
  replay_test.cc
  sharing_test.cc)
paddlet_sources(emulated_test device DEVICE
  device_test.cu ${PROJECT_SOURCE_DIR}/tests/platform/for_range_test.cc)

# Copies of the host's side of the back end that count their lines. The linker meets them, and
# the emulator, before the library and CUDA's runtime, and so takes nothing twice.
get_property(gpu_host GLOBAL PROPERTY PADDLET_GPU_HOST_SOURCES)
add_library(counted_gpu_host OBJECT ${gpu_host})
target_compile_options(counted_gpu_host PRIVATE --coverage -O0)
target_link_options(counted_gpu_host INTERFACE --coverage)
target_link_libraries(counted_gpu_host PRIVATE paddlet_options paddlet_dependencies emulated_gpu)

target_link_libraries(emulated_test PRIVATE
  counted_gpu_host operator_tests op_records test_samples emulated_gpu
  paddlet::op_test paddlet_static paddlet_options GTest::gmock GTest::gtest_main)
set_target_properties(emulated_test PROPERTIES
  CUDA_RUNTIME_LIBRARY None RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
