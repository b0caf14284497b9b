add_library(test_exprs OBJECT)
paddlet_test_sources(test_exprs exprs.cc)
target_link_libraries(test_exprs PRIVATE paddlet_options)
set(libraries test_exprs op_records test_samples paddlet::op_test paddlet_static)

# With the op tests, so that the GPU bundle carries the library once less.
paddlet_test_sources(operators_test
  gpu_executor_test.cc gpu_memory_test.cc gpu_replay_test.cc gpu_training_test.cc)

paddlet_test(cuda_test geometry_test.cc nvrtc_test.cc)
target_link_libraries(cuda_test PRIVATE ${libraries})

# The simulation runs under AddressSanitizer, which cannot share a process with
# ThreadSanitizer.
if(PADDLET_SANITIZERS MATCHES thread)
  return()
endif()

# Its kernels are compiled as it runs, and need the sanitizers' runtime to have
# come first. GCC 12's can crash in a position-independent program.
paddlet_test(simulation_test ../../scratch.cc simulated_gpu.cc simulation_test.cc)
target_link_libraries(simulation_test PRIVATE ${libraries} ${CMAKE_DL_LIBS})
target_link_options(simulation_test PRIVATE -fsanitize=address,undefined -no-pie)
target_compile_definitions(simulation_test PRIVATE PADDLET_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
