# The distribution's packages. scripts/install-dependencies installs them.

# Stops unless the variable `found` is true. Further arguments are the script's options.
function(paddlet_require found what)
  if(NOT ${found})
    string(JOIN " " command scripts/install-dependencies ${ARGN})
    message(FATAL_ERROR "Paddlet needs ${what}. In a checkout, this installs it:\n  ${command}")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_path(FMT_INCLUDE_DIR fmt/compile.h)
paddlet_require(FMT_INCLUDE_DIR {fmt})
find_package(nlohmann_json 3.11)
paddlet_require(nlohmann_json_FOUND "nlohmann/json 3.11 or later")
# Not find_package: Debian's xsimd target links xtl, which is not installed with it.
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp)
paddlet_require(XSIMD_INCLUDE_DIR xsimd)
find_path(ROBIN_MAP_INCLUDE_DIR tsl/robin_map.h)
paddlet_require(ROBIN_MAP_INCLUDE_DIR tsl::robin_map)
find_package(Eigen3 3.4 NO_MODULE)
paddlet_require(Eigen3_FOUND "Eigen 3.4")
find_package(Protobuf 3.12)
paddlet_require(Protobuf_FOUND "protobuf 3.12 or later")
paddlet_require(Protobuf_PROTOC_EXECUTABLE protoc)
find_package(PkgConfig)
paddlet_require(PKG_CONFIG_FOUND pkg-config)
pkg_check_modules(sleef IMPORTED_TARGET sleef)
paddlet_require(sleef_FOUND SLEEF)
include(${CMAKE_CURRENT_LIST_DIR}/Libarchive.cmake)
# Only its header: it is opened at run time, and one process can do without.
pkg_check_modules(open_mpi ompi-c)

add_library(paddlet_dependencies INTERFACE)
target_link_libraries(paddlet_dependencies INTERFACE
  Threads::Threads Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::sleef
  protobuf::libprotobuf-lite ${PADDLET_ARCHIVE_LIBRARIES} ${CMAKE_DL_LIBS})
target_include_directories(paddlet_dependencies SYSTEM INTERFACE
  ${ARCHIVE_INCLUDE_DIR} ${FMT_INCLUDE_DIR} ${ROBIN_MAP_INCLUDE_DIR} ${XSIMD_INCLUDE_DIR})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h)
  paddlet_require(XBYAK_INCLUDE_DIR Xbyak)
  target_include_directories(paddlet_dependencies SYSTEM INTERFACE ${XBYAK_INCLUDE_DIR})
endif()

# Apart, so that their definitions reach only the file that uses them. Every other object is
# then the same with and without glog, and ccache shares it between the library and the wheel.
add_library(paddlet_logging INTERFACE)
if(PADDLET_WITH_GLOG)
  find_package(gflags)
  paddlet_require(gflags_FOUND gflags)
  find_package(glog)
  paddlet_require(glog_FOUND glog)
  target_link_libraries(paddlet_logging INTERFACE gflags glog::glog)
endif()

if(WITH_GPU)
  paddlet_find_cuda_toolkit(REQUIRED)
  # The static runtime opens the driver on first use, so the build also runs
  # where there is none.
  target_link_libraries(paddlet_dependencies INTERFACE CUDA::cudart_static)
  # Only the headers: these are opened at run time, and the ops can do without.
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
