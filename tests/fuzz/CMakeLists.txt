add_library(fuzz_targets OBJECT targets.cc)
target_link_libraries(fuzz_targets PRIVATE paddlet_options)
target_compile_definitions(fuzz_targets PUBLIC PADDLET_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")

# In every build, so that they keep compiling.
add_library(fuzz_entry OBJECT fuzzer.cc)
target_link_libraries(fuzz_entry PRIVATE paddlet_options)
add_library(convert_seeds_entry OBJECT convert_seeds.cc)
target_link_libraries(convert_seeds_entry PRIVATE paddlet_options)

if(PADDLET_SANITIZERS MATCHES fuzzer)
  target_compile_options(fuzz_entry PRIVATE -fno-sanitize=all)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry fuzz_targets paddlet_static)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  add_executable(convert_seeds)
  target_link_libraries(convert_seeds PRIVATE convert_seeds_entry paddlet_static)
endif()
