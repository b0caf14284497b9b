# How source files become objects.

# Most of a file's compile time goes on the standard library's templates, which its
# neighbours instantiate too. So files are compiled in groups, as unity units, which takes a
# third as long. -DCMAKE_UNITY_BUILD=OFF compiles each alone. CMake's own unity builds
# cannot be used: before 3.31 they leave out CUDA.
if(NOT DEFINED CMAKE_UNITY_BUILD OR CMAKE_UNITY_BUILD)
  set(PADDLET_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD OFF)

# Adds files to a target, as one unity unit:
#
#   paddlet_sources(TARGET UNIT [COLD] [DEVICE] [GPU_HOST] FILE...)
#
# The files of a unit share their anonymous namespaces, so two of them cannot define one name.
#
# COLD      They run once for each program, not for each step, so -O1 is enough.
# DEVICE    nvcc compiles them if WITH_GPU is on, which gives OpDef::Kernels its CUDA half.
# GPU_HOST  They are host code that drives a GPU, whose lines scripts/test-emulated-gpu counts.
function(paddlet_sources target unit)
  cmake_parse_arguments(PARSE_ARGV 2 is "COLD;DEVICE;GPU_HOST" "" "")
  set(sources ${is_UNPARSED_ARGUMENTS})
  list(LENGTH sources count)
  if(PADDLET_UNITY_BUILD AND count GREATER 1)
    # GCC takes an included file for a header, and would warn of its anonymous namespace.
    set(text "#ifndef __clang__\n#pragma GCC diagnostic ignored \"-Wsubobject-linkage\"\n#endif\n")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source NORMALIZE)
      # Relative to an include path, so that the text is the same in every build folder.
      string(REPLACE ${PADDLET_GENERATED_DIR}/ "" source ${source})
      if(IS_ABSOLUTE ${source})
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      endif()
      string(APPEND text "#include \"${source}\"\n")
    endforeach()
    set(sources ${PADDLET_GENERATED_DIR}/units/${target}/${unit}.cc)
    file(GENERATE OUTPUT ${sources} CONTENT "${text}")
  endif()
  target_sources(${target} PRIVATE ${sources})
  if(is_COLD)
    set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} APPEND
                 PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
  endif()
  if(is_GPU_HOST)
    list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
    set_property(GLOBAL APPEND PROPERTY PADDLET_GPU_HOST_SOURCES ${sources})
  endif()
  if(is_DEVICE AND WITH_GPU)
    set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} PROPERTY LANGUAGE CUDA)
  endif()
endfunction()

# Makes an object library that is part of a layer, and so of both forms of the library.
function(paddlet_objects target layer)
  add_library(${target} OBJECT)
  target_link_libraries(${target} PRIVATE paddlet_options paddlet_dependencies)
  target_sources(paddlet PRIVATE $<TARGET_OBJECTS:${target}>)
  target_sources(paddlet_static PRIVATE $<TARGET_OBJECTS:${target}>)
  set_property(GLOBAL APPEND PROPERTY PADDLET_OBJECTS_${layer} $<TARGET_OBJECTS:${target}>)
endfunction()
