find_package(GTest REQUIRED)
include(GoogleTest)

# A test program from the given sources. It links the static library, so that it
# can reach what the shared one hides.
function(paddlet_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE
    paddlet_static paddlet_options GTest::gmock GTest::gtest_main)
  # Tests take far longer to compile at -O3 than they could save by it.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  # These are a third of a test's compilation, and cost as much as a few to precompile.
  if(ARGC GREATER 5)
    target_precompile_headers(${name} PRIVATE <gmock/gmock.h> <chrono> <random>)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES ENVIRONMENT PADDLET_KERNEL_CACHE=${PROJECT_BINARY_DIR}/kernel-cache)
endfunction()

add_subdirectory(platform)
add_subdirectory(framework)
add_subdirectory(operators)
add_subdirectory(paddle)
add_subdirectory(docs)
add_subdirectory(stress)
add_subdirectory(install)
add_subdirectory(scripts)
