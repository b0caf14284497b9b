# What `cmake --install` gives. All in these headers that is not marked
# "Internal" is a promise to users, so the list is only the API and what an op's
# author needs, with what they include.

include(CMakePackageConfigHelpers)

set(public_headers
  framework/ir/attribute.h
  framework/tensor/data_type.h
  framework/tensor/dims.h
  framework/runtime/executor.h
  framework/autodiff/grad_context.h
  framework/op/key.h
  framework/op/op_context.h
  framework/op/op_def.h
  framework/op/op_kernel.h
  framework/op/op_registry.h
  framework/ir/program_desc.h
  framework/tensor/index_fault.h
  framework/tensor/scalar.h
  framework/runtime/scope.h
  framework/builder/build_context.h
  framework/builder/composite_context.h
  framework/builder/program.h
  framework/op/op_names.h
  framework/tensor/tensor.h
  operators/common/set_constant.h
  operators/composite.h
  operators/functions.h
  operators/ops.h
  operators/extent.h
  operators/control_flow.h
  operators/symbols.h
  paddle/api/eager.h
  paddle/api/gradients.h
  paddle/api/arrays.h
  paddle/api/functional.h
  paddle/api/layers.h
  paddle/api/schedules.h
  paddle/api/ops.h
  paddle/api/plugins.h
  paddle/api/predictor.h
  paddle/api/training.h
  paddle/api/types.h
  paddle/c_api.h
  paddle/io/checkpoint.h
  paddle/io/model.h
  paddle/io/npy.h
  paddle/io/safetensors.h
  paddle/io/program_json.h
  paddle/paddlet.h
  paddle/plugin.h
  platform/device_context.h
  platform/errors.h
  platform/base/export.h
  platform/base/fingerprint.h
  platform/base/float16.h
  platform/for_range.h
  platform/base/function_ref.h
  platform/base/hostdevice.h
  platform/memory.h
  platform/base/numeric.h
  platform/place.h
  platform/base/text.h
  platform/threads/threads.h
  platform/distributed/world.h)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/paddlet)

# Each library has a file of its own in the package, so that a consumer needs
# the dependencies of only those that it asks for.
function(paddlet_install_library target)
  install(TARGETS ${target} EXPORT ${target})
  install(EXPORT ${target} NAMESPACE paddlet:: DESTINATION ${package_dir}
          FILE ${target}.targets.cmake)
endfunction()

# An archive leaves its dependencies to whoever links it.
target_link_libraries(paddlet_static PRIVATE
  $<INSTALL_INTERFACE:Threads::Threads>
  $<INSTALL_INTERFACE:PkgConfig::sleef>
  $<INSTALL_INTERFACE:PkgConfig::paddlet_archives>
  $<INSTALL_INTERFACE:protobuf::libprotobuf-lite>)
set(static_requires sleef protobuf-lite libarchive zlib)
set(static_libs -pthread -Wl,--undefined=paddlet_install_builtins)
if(PADDLET_WITH_GLOG)
  target_link_libraries(paddlet_static PRIVATE
    $<INSTALL_INTERFACE:gflags> $<INSTALL_INTERFACE:glog::glog>)
  list(APPEND static_requires gflags libglog)
endif()
if(WITH_GPU)
  target_link_libraries(paddlet_static PRIVATE $<INSTALL_INTERFACE:CUDA::cudart_static>)
  list(APPEND static_libs -L${CUDAToolkit_LIBRARY_DIR} -lcudart_static)
endif()

paddlet_install_library(paddlet)
paddlet_install_library(paddlet_static)
if(TARGET paddlet_op_test)  # It is built only where there is GoogleTest.
  paddlet_install_library(paddlet_op_test)
  list(APPEND public_headers paddle/testing/mismatch.h paddle/testing/op_test.h
       paddle/testing/tensor_match.h)
endif()
install(TARGETS paddlet_cli)
install(FILES LICENSE TYPE DOC)
paddlet_install_licences(DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party)

# They include each other by relative paths, so that a host's own
# "platform/memory.h" is never taken for ours.
set(copies "")
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  string(REGEX REPLACE "[^/]+" .. root ${folder})
  set(copy ${PROJECT_BINARY_DIR}/installed_headers/${header})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/installed_headers/${folder})
  add_custom_command(OUTPUT ${copy} DEPENDS ${header} VERBATIM
    COMMAND sed "s|^#include \"|&${root}/|" ${PROJECT_SOURCE_DIR}/${header} > ${copy})
  install(FILES ${copy} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/paddlet/${folder})
  list(APPEND copies ${copy})
endforeach()
add_custom_target(paddlet_headers ALL DEPENDS ${copies})

configure_file(cmake/paddlet-config.cmake.in package/paddlet-config.cmake @ONLY)
write_basic_package_version_file(package/paddlet-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/Cuda.cmake DESTINATION ${package_dir})

function(paddlet_install_pkg_config library requires libs)
  # Paths from the file's own folder let the prefix move.
  file(RELATIVE_PATH headers_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN requires " " requires)
  list(JOIN libs " " libs)
  configure_file(cmake/paddlet.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

paddlet_install_pkg_config(paddlet "" "")
paddlet_install_pkg_config(paddlet_static "${static_requires}" "${static_libs};-lstdc++;-lm")
