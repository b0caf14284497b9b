# NVRTC reads these from the library, so nothing has to be installed beside it.
set(kernel_headers
  operators/engines/elementwise/cuda/access.h
  operators/engines/elementwise/cuda/operand.h
  operators/engines/elementwise/cuda/pack.h
  operators/engines/elementwise/cuda/patch.h
  operators/engines/elementwise/division.h
  operators/engines/elementwise/functors.h
  operators/engines/elementwise/library_functions.h
  operators/engines/elementwise/vocabulary.h
  platform/base/float16.h
  platform/base/hostdevice.h
  platform/base/numeric.h)
foreach(header IN LISTS kernel_headers)
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(APPEND embedded "{\"${header}\", R\"embedded(${text})embedded\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
endforeach()
configure_file(kernel_headers.cc.in ${PADDLET_GENERATED_DIR}/kernel_headers.cc @ONLY)
target_sources(paddlet_operators PRIVATE ${PADDLET_GENERATED_DIR}/kernel_headers.cc)
