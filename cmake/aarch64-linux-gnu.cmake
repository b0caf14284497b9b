# Cross-compiles for AArch64 with Debian's g++-aarch64-linux-gnu:
#
#   cmake --toolchain cmake/aarch64-linux-gnu.cmake -DPADDLET_ARM64_ROOT=DIR ...
#
# DIR holds the arm64 builds of the dependencies, as `dpkg-deb --extract` leaves
# them. scripts/test-other-cpus shows how to fill it.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PADDLET_ARM64_ROOT)
set(CMAKE_FIND_ROOT_PATH ${PADDLET_ARM64_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${PADDLET_ARM64_ROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${PADDLET_ARM64_ROOT}/usr/lib/aarch64-linux-gnu/pkgconfig)
# Debian keeps sleef.h here, where only a native compiler looks unasked.
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${PADDLET_ARM64_ROOT}/usr/include/aarch64-linux-gnu)

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
