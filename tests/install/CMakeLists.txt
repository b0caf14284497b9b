add_test(NAME Install.ServesAConsumerWithItsOwnOp
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh
                 ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} -G ${CMAKE_GENERATOR}
                 -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                 "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")

if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME Install.TheLibraryIsSmall
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/size_test.sh $<TARGET_FILE:paddlet>)
endif()
