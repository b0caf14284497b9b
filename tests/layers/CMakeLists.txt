# Each layer must link with only those below it. scripts/check-layering checks the includes.

if(PADDLET_SANITIZERS)  # Their runtime's symbols are left undefined.
  return()
endif()

set(objects "")
foreach(layer platform framework operators)
  get_property(own GLOBAL PROPERTY PADDLET_OBJECTS_${layer})
  list(APPEND objects ${own})
  add_library(up_to_${layer} MODULE EXCLUDE_FROM_ALL ${objects})
  target_link_libraries(up_to_${layer} PRIVATE paddlet_dependencies paddlet_logging)
  target_link_options(up_to_${layer} PRIVATE LINKER:--no-undefined)
  set_target_properties(up_to_${layer} PROPERTIES
    LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME Layers.LinkWithOnlyThoseBelow/${layer}
           COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target up_to_${layer})
  set_tests_properties(Layers.LinkWithOnlyThoseBelow/${layer} PROPERTIES RESOURCE_LOCK build_folder)
endforeach()
