if(PADDLET_SANITIZERS OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
  return()
endif()

function(paddlet_install_test name way)
  add_test(NAME Install.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${way} ${PROJECT_BINARY_DIR}
                   -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} ${ARGN})
  set_tests_properties(Install.${name} PROPERTIES TIMEOUT 2400)
endfunction()

paddlet_install_test(APrefixServesAHostWithItsOwnLibraries prefix)
paddlet_install_test(TheDebServesAPlugin deb)
paddlet_install_test(ASubdirectoryServesThatHostToo subdirectory
                     -DWITH_GPU=${WITH_GPU} -DPADDLET_WERROR=${PADDLET_WERROR}
                     -DPADDLET_CUDA_TARGETS=90 -DCMAKE_CUDA_FLAGS=${CMAKE_CUDA_FLAGS})

add_test(NAME Install.TheLibraryIsSmall
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/size_test.sh $<TARGET_FILE:paddlet>)

# Only so that clang-tidy knows where its header is.
add_library(for_paddle OBJECT EXCLUDE_FROM_ALL consumer/for_paddle.cc)
target_link_libraries(for_paddle PRIVATE paddlet::inference)
