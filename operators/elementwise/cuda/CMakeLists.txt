target_sources(paddlet_objects PRIVATE
  copy.cc
  cuda_chain.cc
  geometry.cc
  kernel_writer.cc
  preview.cc)

# NVRTC reads these from the library, so nothing has to be installed beside it.
set(kernel_headers
  operators/elementwise/cuda/access.h
  operators/elementwise/cuda/operand.h
  operators/elementwise/cuda/pack.h
  operators/elementwise/cuda/patch.h
  operators/elementwise/division.h
  operators/elementwise/functors.h
  operators/elementwise/vocabulary.h
  platform/float16.h
  platform/hostdevice.h
  platform/numeric.h)
foreach(header IN LISTS kernel_headers)
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(APPEND embedded "{\"${header}\", R\"embedded(${text})embedded\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
endforeach()
configure_file(kernel_headers.cc.in kernel_headers.cc @ONLY)
target_sources(paddlet_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernel_headers.cc)
