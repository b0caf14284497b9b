paddlet_test(nvrtc_test nvrtc_test.cc)
if(WITH_GPU)
  target_link_libraries(nvrtc_test PRIVATE CUDA::nvrtc)
  target_compile_definitions(nvrtc_test PRIVATE
    PADDLET_WITH_NVRTC PADDLET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

foreach(isa IN LISTS PADDLET_ISAS)
  add_test(NAME IsaObjects.ShareNoCode/${isa}
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa}
                   "-DOBJECTS=$<TARGET_OBJECTS:paddlet_${isa}>"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/isa_objects_test.cmake)
endforeach()
