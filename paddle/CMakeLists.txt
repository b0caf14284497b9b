add_subdirectory(api)
add_subdirectory(io)
add_subdirectory(cli)
add_subdirectory(testing)
