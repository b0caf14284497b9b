# The distribution's packages. scripts/install-dependencies installs them.

find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
# Not find_package: Debian's xsimd target links xtl, which is not installed with it.
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)

add_library(paddlet_dependencies INTERFACE)
target_link_libraries(paddlet_dependencies INTERFACE
  Threads::Threads nlohmann_json::nlohmann_json PkgConfig::sleef)
target_include_directories(paddlet_dependencies SYSTEM INTERFACE ${XSIMD_INCLUDE_DIR})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)
  target_include_directories(paddlet_dependencies SYSTEM INTERFACE ${XBYAK_INCLUDE_DIR})
endif()

if(PADDLET_WITH_GLOG)
  find_package(gflags REQUIRED)
  find_package(glog REQUIRED)
  target_link_libraries(paddlet_dependencies INTERFACE gflags glog::glog)
endif()

if(WITH_GPU)
  find_package(CUDAToolkit REQUIRED)
  # The static runtime opens the driver on first use, so the build also runs
  # where there is none.
  target_link_libraries(paddlet_dependencies INTERFACE CUDA::cudart_static)
endif()
