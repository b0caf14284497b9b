paddlet_objects(paddlet_api paddle)
target_compile_definitions(paddlet_api PRIVATE
  PADDLET_VERSION="${PROJECT_VERSION}" PADDLET_SONAME="${PADDLET_SONAME}")

add_subdirectory(api)
add_subdirectory(inference)
add_subdirectory(io)
add_subdirectory(cli)
add_subdirectory(testing)
if(PADDLET_BUILD_PYTHON)
  add_subdirectory(python)
endif()
