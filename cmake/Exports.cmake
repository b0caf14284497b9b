# What the shared library shows to the loader.

# It never changes, since a C program must load every later release.
set(PADDLET_SOVERSION 0)
set(PADDLET_SONAME libpaddlet.so.${PADDLET_SOVERSION})
configure_file(cmake/exports.map.in exports.map @ONLY)

# nodelete: worker threads outlive a dlclose.
function(paddlet_export_api target)
  set(map ${PROJECT_BINARY_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()

# For a target that links the static library, and loads plugins. It takes the
# shared library's name and symbols, so the loader gives a plugin this copy.
function(paddlet_stand_in_for_library target)
  paddlet_export_api(${target})
  target_link_options(${target} PRIVATE
    LINKER:-soname,${PADDLET_SONAME} LINKER:--export-dynamic LINKER:-Bsymbolic)
  set_property(TARGET ${target} PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,paddlet_static)
endfunction()
