# Sets PADDLET_ARCHIVE_LIBRARIES: libarchive, and what its readers of tar and zip need.
#
# It is linked statically where it can be, which takes only those readers. The shared library
# would bring libxml2 and ICU, which are larger than Paddlet.

find_path(ARCHIVE_INCLUDE_DIR archive.h)
paddlet_require(ARCHIVE_INCLUDE_DIR libarchive)
find_library(ARCHIVE_LIBRARY NAMES libarchive.a archive)
paddlet_require(ARCHIVE_LIBRARY libarchive)
find_library(ARCHIVE_ZLIB_LIBRARY z)
paddlet_require(ARCHIVE_ZLIB_LIBRARY zlib)
find_library(ARCHIVE_LZMA_LIBRARY lzma)
paddlet_require(ARCHIVE_LZMA_LIBRARY liblzma)

# The zip reader can also call bzip2, Zstandard and Nettle, which would add over 1 MB for
# entries that paddle/io/archive_reader.cc refuses. So in a copy of the library, those references
# are made weak. LZMA must stay, since a link's target is decoded together with its header.
set(archive ${ARCHIVE_LIBRARY})
if(ARCHIVE_LIBRARY MATCHES "\\.a$")
  set(archive ${PROJECT_BINARY_DIR}/libarchive.a)
  execute_process(
    COMMAND ${CMAKE_OBJCOPY} --enable-deterministic-archives --wildcard --weaken-symbol=BZ2_*
            --weaken-symbol=ZSTD_* --weaken-symbol=nettle_* ${ARCHIVE_LIBRARY} ${archive}.new
    COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE ${archive}.new ${archive} ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARCHIVE_LIBRARY})
endif()
set(PADDLET_ARCHIVE_LIBRARIES ${archive} ${ARCHIVE_ZLIB_LIBRARY} ${ARCHIVE_LZMA_LIBRARY})
