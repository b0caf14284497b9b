# scikit-build-core names the last component when it builds an abi3 wheel, and only then does
# nanobind keep to the stable ABI.
find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
paddlet_require(Python_FOUND "Python 3.10 or later, with its headers" --python)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The module holds its own copy of the library. Python loads it privately, so only
# a plugin sees its symbols.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN paddlet)
paddlet_sources(_core bindings
  native/apply.cc
  native/attributes.cc
  native/bind_jit.cc
  native/bind_ops.cc
  native/bind_program.cc
  native/bind_tensor.cc
  native/bind_training.cc
  native/borrowed_arrays.cc
  native/call.cc
  native/errors.cc
  native/foreign_array.cc
  native/functions.cc
  native/module.cc
  native/numpy_array.cc
  native/objects.cc
  native/operator_slots.cc
  native/places.cc
  native/shortcut.cc
  native/type_codes.cc)
paddlet_sources(_core library COLD
  native/bind_library.cc
  native/bind_testing.cc)
target_link_libraries(_core PRIVATE paddlet_commands paddlet_op_checks paddlet_options)
target_compile_definitions(_core PRIVATE PADDLET_VERSION="${PROJECT_VERSION}")
paddlet_stand_in_for_library(_core)
# Where NVIDIA's own wheels, which PyTorch installs too, put their libraries.
set(nvidia cu13 cuda_nvrtc cublas cudnn nccl)
list(TRANSFORM nvidia REPLACE ".+" "$ORIGIN/../nvidia/\\0/lib")
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib;${nvidia}")

install(TARGETS _core RUNTIME_DEPENDENCY_SET carried
        LIBRARY DESTINATION paddlet COMPONENT python EXCLUDE_FROM_ALL)
option(PADDLET_CARRY_LIBRARIES "Copy shared libraries into the wheel, as auditwheel would" ON)
if(PADDLET_CARRY_LIBRARIES)
  install(RUNTIME_DEPENDENCY_SET carried
          PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+))\\.so"
          LIBRARY DESTINATION paddlet/lib COMPONENT python EXCLUDE_FROM_ALL)
endif()
# A wheel has no links, and would hold each library under both its names.
install(CODE [[
  file(GLOB names "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/paddlet/lib/*")
  foreach(name IN LISTS names)
    if(IS_SYMLINK "${name}")
      file(REAL_PATH "${name}" library)
      file(RENAME "${library}" "${name}")
    endif()
  endforeach()]] COMPONENT python EXCLUDE_FROM_ALL)

paddlet_install_licences(DESTINATION paddlet/licenses COMPONENT python EXCLUDE_FROM_ALL
                         PACKAGES libprotobuf-dev libsleef-dev liblzma-dev zlib1g-dev)
file(GLOB nanobind_licence ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
if(nanobind_licence)
  install(FILES ${nanobind_licence} RENAME nanobind.txt
          DESTINATION paddlet/licenses COMPONENT python EXCLUDE_FROM_ALL)
endif()
