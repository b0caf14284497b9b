foreach(example predict split_timestamps)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE paddlet::paddlet paddlet_options)
endforeach()
