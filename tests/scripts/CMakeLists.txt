add_test(NAME Scripts.CheckLayering
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layering_test.sh)
add_test(NAME Scripts.InstallDependencies
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_dependencies_test.sh)
add_test(NAME Scripts.GpuBundleRun
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu_bundle_run_test.sh)
add_test(NAME Scripts.CudaTargets
         COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/cuda_targets_test.cmake)
