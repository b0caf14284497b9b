# `cpack` in the build folder makes a .deb of all that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Paddlet's authors")
set(CPACK_PACKAGE_DESCRIPTION
  "The libraries, their headers, and the command, which runs PaddlePaddle's models.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
# What the static library, OpTest and several ranks need.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libarchive-dev, libgflags-dev, libgoogle-glog-dev, \
libgtest-dev, libprotobuf-dev, libsleef-dev, openmpi-bin, pkg-config, zlib1g-dev")
include(CPack)
