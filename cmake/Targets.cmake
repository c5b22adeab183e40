# The compiler settings, and the functions that make latko's targets.

set(latko_warnings -Wall -Wextra -Wpedantic -Wshadow)
if(LATKO_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes the files of a room for headers, whose classes should have no private types.
  list(APPEND latko_warnings $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()
if(LATKO_WERROR)
  list(APPEND latko_warnings -Werror)
endif()

# An application that names no build type must not get kernels that are a hundred times too slow.
set(latko_compile_options $<$<STREQUAL:$<CONFIG>,>:-O3>)

# In a CPU build, the width of the target's vector registers becomes part of the field layout.
set(LATKO_VECTOR_BYTES 16)
if(NOT LATKO_BACKEND_CUDA AND NOT LATKO_BACKEND_HIP)
  list(APPEND latko_compile_options -ffp-contract=fast -fno-math-errno)
  if(LATKO_CPU_ARCH)
    set(arch_flag -march=${LATKO_CPU_ARCH})
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(ppc|powerpc)")
      set(arch_flag -mcpu=${LATKO_CPU_ARCH})
    endif()
    list(APPEND latko_compile_options ${arch_flag})
  endif()
  separate_arguments(user_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} ${user_flags} ${arch_flag} -dM -E -x c++ /dev/null
    OUTPUT_VARIABLE predefined ERROR_VARIABLE complaint RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "The compiler rejects LATKO_CPU_ARCH=${LATKO_CPU_ARCH}:\n${complaint}")
  elseif(predefined MATCHES "__AVX512F__")
    set(LATKO_VECTOR_BYTES 64)
  elseif(predefined MATCHES "__AVX__")
    set(LATKO_VECTOR_BYTES 32)
  endif()
endif()

# A tile has a site for each thread of a warp or wavefront. AMD's gfx9 cards have 64, and its later ones 32.
set(latko_tile_cells 1)
if(LATKO_BACKEND_HIP AND Kokkos_ARCH MATCHES "VEGA|GFX9")
  set(latko_tile_cells 64)
elseif(LATKO_BACKEND_CUDA OR LATKO_BACKEND_HIP)
  set(latko_tile_cells 32)
endif()
if(NOT LATKO_TILE MATCHES "^(|32|64)$" OR (LATKO_TILE EQUAL 64 AND latko_tile_cells EQUAL 32))
  message(FATAL_ERROR "LATKO_TILE is ${LATKO_TILE}, but must be 32, or 64 for AMD's MI cards or a CPU")
elseif(LATKO_TILE)
  set(latko_tile_cells ${LATKO_TILE})
endif()
set(LATKO_IMITATES_GPU OFF)
if(LATKO_TILE AND NOT LATKO_BACKEND_CUDA AND NOT LATKO_BACKEND_HIP)
  set(LATKO_IMITATES_GPU ON)
endif()

# Adds files, or the .cpp files of folders, to a target. A file that an earlier target has taken by
# name is left out of its folder. With LATKO_UNITY, the files of a room are compiled as one, which
# parses their headers once.
function(latko_add_sources target)
  get_property(taken DIRECTORY PROPERTY latko_taken)
  foreach(item ${ARGN})
    set(files ${item})
    if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${item})
      file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${item}/*.cpp)
      list(REMOVE_ITEM files "" ${taken})
    else()
      set_property(DIRECTORY APPEND PROPERTY latko_taken ${item})
    endif()
    string(REGEX REPLACE "/[^/]*\\.cpp$" "" room ${item})
    string(REGEX REPLACE "^(src/)?([^/]+).*" "\\2" room ${room})
    target_sources(${target} PRIVATE ${files})
    set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${room})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LATKO_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# Gives a target latko's warnings and instruction set. With KERNELS its files may launch kernels,
# and go through the device compiler.
function(latko_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "KERNELS" "" "")
  target_compile_options(
    ${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${latko_compile_options}>"
    "$<$<OR:$<COMPILE_LANGUAGE:C,CXX>,$<COMPILE_LANG_AND_ID:Fortran,GNU>>:${latko_warnings}>")
  if(arg_KERNELS)
    target_link_libraries(${target} PRIVATE Kokkos::kokkos)
    if(LATKO_BACKEND_CUDA AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
      # The host code that nvcc generates is not pedantically correct.
      target_compile_options(${target} PRIVATE -Wno-pedantic
                                               "$<$<BOOL:${LATKO_WERROR}>:SHELL:-Xcudafe --promote_warnings>")
    endif()
  elseif(LATKO_BACKEND_HIP)
    # hipcc takes every file for device code, and without a target asks the machine for one.
    get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
    target_compile_options(${target} PRIVATE ${kokkos_options})
  endif()
endfunction()

# Lets a target that is installed in `folder` find its libraries wherever the prefix is moved.
function(latko_set_run_path target folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${libraries})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Kokkos's state must exist once. So one shared library takes in the whole of a static Kokkos, and
# those that come after it in a link line find it there.
function(latko_hold_kokkos target)
  get_target_property(type Kokkos::kokkoscore TYPE)
  if(BUILD_SHARED_LIBS AND type STREQUAL STATIC_LIBRARY)
    target_link_options(${target} PRIVATE
                        "LINKER:--whole-archive,$<TARGET_FILE:Kokkos::kokkoscore>,--no-whole-archive")
  endif()
endfunction()

# Makes latko::<name> from the current folder.
function(latko_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "KERNELS" "" "SOURCES;USES")
  add_library(latko_${name})
  latko_add_sources(latko_${name} ${arg_SOURCES})
  add_library(latko::${name} ALIAS latko_${name})
  # Programs keep compiling with later releases, but C++ ones must be linked anew.
  set_target_properties(
    latko_${name}
    PROPERTIES EXPORT_NAME ${name}
               VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  latko_set_run_path(latko_${name} ${CMAKE_INSTALL_LIBDIR})
  target_compile_features(latko_${name} PUBLIC cxx_std_17)
  target_include_directories(
    latko_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_include_directories(latko_${name} PRIVATE src)
  target_link_libraries(latko_${name} PUBLIC ${arg_USES})
  if(arg_KERNELS)
    latko_configure(latko_${name} KERNELS)
  else()
    latko_configure(latko_${name})
  endif()
  install(TARGETS latko_${name} EXPORT latko)
  install(DIRECTORY include/ TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp" PATTERN "*.h")
endfunction()

# Makes latko::<name>, which stands for the targets that follow.
function(latko_add_group name)
  add_library(latko_${name} INTERFACE)
  add_library(latko::${name} ALIAS latko_${name})
  set_target_properties(latko_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(latko_${name} INTERFACE ${ARGN})
  install(TARGETS latko_${name} EXPORT latko)
endfunction()
