find_package(benchmark REQUIRED)

add_executable(core_benchmark core_benchmark.cc)
target_link_libraries(core_benchmark PRIVATE
  paddlet::paddlet paddlet_options benchmark::benchmark Threads::Threads)
