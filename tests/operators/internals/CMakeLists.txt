foreach(isa IN LISTS PADDLET_ISAS)
  add_test(NAME IsaObjects.ShareNoCode/${isa}
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${isa}
                   "-DOBJECTS=$<TARGET_OBJECTS:paddlet_${isa}>"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/isa_objects_test.cmake)
  # A sanitizer adds an initialiser of its own to each object.
  if(PADDLET_SANITIZERS)
    set_tests_properties(IsaObjects.ShareNoCode/${isa} PROPERTIES DISABLED ON)
  endif()
endforeach()
