find_package(GTest REQUIRED)
include(GoogleTest)

# Adds test code to a target. The files of each folder make one unit; see paddlet_sources.
function(paddlet_test_sources target)
  set(units "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE unit)
    list(APPEND units ${unit})
    list(APPEND sources_of_${unit} ${source})
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    paddlet_sources(${target} ${unit} COLD ${sources_of_${unit}})
  endforeach()
endfunction()

# A test program from the given sources. It links the static library, so that it
# can reach what the shared one hides.
function(paddlet_test name)
  add_executable(${name})
  paddlet_test_sources(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE
    paddlet_static paddlet_options GTest::gmock GTest::gtest_main)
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
add_subdirectory(layers)
add_subdirectory(scripts)
