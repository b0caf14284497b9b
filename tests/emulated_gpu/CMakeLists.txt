# The emulated GPUs of docs/gpu.md: one library that stands in for the CUDA runtime, cuBLAS,
# cuDNN and NCCL. It is never installed.

pkg_check_modules(compression IMPORTED_TARGET libzstd liblz4)
paddlet_require(compression_FOUND "zstd and LZ4" --tests)

add_library(emulated_gpu SHARED)
paddlet_sources(emulated_gpu interpreter
  device/memory.cc
  device/numbers.cc
  ptx/address_spaces.cc
  ptx/collectives.cc
  ptx/comparisons.cc
  ptx/control.cc
  ptx/conversions.cc
  ptx/data_movement.cc
  ptx/float_instructions.cc
  ptx/grid.cc
  ptx/integer_instructions.cc
  libraries/arrays.cc
  libraries/cudnn_graph.cc
  libraries/product.cc)
paddlet_sources(emulated_gpu interfaces COLD
  device/machine.cc
  device/stream.cc
  libraries/cublas.cc
  libraries/cublas_lt.cc
  libraries/cudnn.cc
  libraries/nccl.cc
  ptx/decode.cc
  ptx/kernel_parser.cc
  ptx/module.cc
  runtime/allocation.cc
  runtime/devices.cc
  runtime/fat_binary.cc
  runtime/launches.cc
  runtime/modules.cc
  runtime/streams.cc)
target_link_libraries(emulated_gpu PRIVATE paddlet_options PkgConfig::compression)
target_include_directories(emulated_gpu SYSTEM PUBLIC
  ${CUDAToolkit_INCLUDE_DIRS} ${CUDNN_INCLUDE_DIR} ${NCCL_INCLUDE_DIR})
target_compile_options(emulated_gpu PRIVATE
  -fwrapv -frounding-math -fno-strict-aliasing -fno-semantic-interposition)
set(folder ${PROJECT_BINARY_DIR}/emulated_gpu)
set_target_properties(emulated_gpu PROPERTIES
  CXX_VISIBILITY_PRESET default CXX_EXTENSIONS ON LIBRARY_OUTPUT_DIRECTORY ${folder})

# Paddlet opens NVIDIA's libraries by name. With the folder in LD_LIBRARY_PATH, it gets these.
file(MAKE_DIRECTORY ${folder})
foreach(name cublas.so.${CUDAToolkit_VERSION_MAJOR} cublasLt.so.${CUDAToolkit_VERSION_MAJOR}
             cudnn.so.9 nccl.so.2)
  file(CREATE_LINK libemulated_gpu.so ${folder}/lib${name} SYMBOLIC)
endforeach()

add_subdirectory(tests)
