add_test(NAME Scripts.CheckLayering
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layering_test.sh)
add_test(NAME Scripts.InstallDependencies
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_dependencies_test.sh)
