# What latko's own build and its installed package both do.

# Makes Kokkos::kokkoskernels if it is to be had. The arguments go to find_package.
macro(latko_find_kokkos_kernels)
  if(NOT TARGET Kokkos::kokkoskernels)
    find_package(KokkosKernels QUIET ${ARGN})
  endif()
  # As a part of Trilinos it has another name.
  if(NOT TARGET Kokkos::kokkoskernels AND TARGET KokkosKernels::all_libs)
    add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
    target_link_libraries(Kokkos::kokkoskernels INTERFACE KokkosKernels::all_libs)
  endif()
  latko_excuse_kokkos_kernels()
endmacro()

# Older releases have a faulty template that nothing uses. From release 15 on, GCC looks into it.
function(latko_excuse_kokkos_kernels)
  if(TARGET Kokkos::kokkoskernels AND Kokkos_VERSION VERSION_LESS 4.5 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
     AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
    get_target_property(target Kokkos::kokkoskernels ALIASED_TARGET)
    if(NOT target)
      set(target Kokkos::kokkoskernels)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CXX>:-Wno-template-body>)
  endif()
endfunction()

# Sets `variable` to "Open MPI" or "MPICH", whose kin share their binary interfaces, or to nothing
# for another MPI, or where this folder does not see MPI.
function(latko_mpi_family variable)
  set(${variable} "" PARENT_SCOPE)
  if(NOT TARGET MPI::MPI_CXX)
    return()
  endif()
  get_target_property(folders MPI::MPI_CXX INTERFACE_INCLUDE_DIRECTORIES)
  foreach(folder ${folders} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
    if(EXISTS ${folder}/mpi.h)
      file(STRINGS ${folder}/mpi.h names REGEX "^# *define +(OPEN_MPI|MPICH_VERSION) ")
      if(names MATCHES "OPEN_MPI")
        set(${variable} "Open MPI" PARENT_SCOPE)
      elseif(names)
        set(${variable} MPICH PARENT_SCOPE)
      endif()
      return()
    endif()
  endforeach()
endfunction()

# Cray MPICH aborts at its start if MPICH_GPU_SUPPORT_ENABLED is set and the program lacks its GPU
# transport layer, which only Cray's own compilers link. This makes latko_gtl::gtl, which stands for
# the library LATKO_GTL_LIBRARY, or for nothing. A second argument names one to fall back on.
function(latko_name_gtl backend)
  if(TARGET latko_gtl::gtl)
    return()
  endif()
  # The module describes every vendor's library. A CPU build takes one only where Cray's compilers would.
  set(target "$ENV{CRAY_ACCEL_TARGET}")
  if(backend STREQUAL "cuda" AND NOT target MATCHES "^nvidia")
    set(target "nvidia[0-9]*")
  elseif(backend STREQUAL "hip" AND NOT target MATCHES "^amd_")
    set(target "amd_[0-9a-z]*")
  endif()
  execute_process(COMMAND ${CMAKE_COMMAND} -E environment OUTPUT_VARIABLE environment)
  if("\n${environment}" MATCHES "\nPE_MPICH_GTL_LIBS_(${target})=-l([^ \n]+)")
    set(variable PE_MPICH_GTL_DIR_${CMAKE_MATCH_1})
    set(name ${CMAKE_MATCH_2})
    string(REGEX REPLACE "^-L| +$" "" folder "$ENV{${variable}}")
    find_library(LATKO_GTL_LIBRARY ${name} HINTS ${folder} DOC "Cray MPICH's GPU transport layer, or OFF")
    if(LATKO_GTL_LIBRARY MATCHES "-NOTFOUND$")
      message(FATAL_ERROR "Cray MPICH's lib${name} is not in '${folder}', which ${variable} names. Set "
                          "LATKO_GTL_LIBRARY to that file, or to OFF to go without GPU-aware MPI.")
    endif()
  elseif(NOT DEFINED LATKO_GTL_LIBRARY AND ARGN AND EXISTS "${ARGN}")
    set(LATKO_GTL_LIBRARY ${ARGN})
  endif()
  add_library(latko_gtl::gtl INTERFACE IMPORTED)
  if(LATKO_GTL_LIBRARY)
    # No code calls it by name, so a linker may drop it. The second mention gives the run path.
    target_link_libraries(latko_gtl::gtl INTERFACE -Wl,--push-state,--no-as-needed,${LATKO_GTL_LIBRARY},--pop-state
                                                   ${LATKO_GTL_LIBRARY})
  endif()
endfunction()

# Drops what a search has cached, so that the next one can find another HDF5.
function(latko_forget_hdf5)
  get_directory_property(names CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^HDF5_(DIR|IS_PARALLEL|C_.*|hdf5_.*)$")
  foreach(name ${names})
    unset(${name} CACHE)
  endforeach()
endfunction()

# FindHDF5 names nothing where the C compiler supplies HDF5 by itself, as Cray's does. But the C++
# compiler may be another, such as hipcc. This sets what FindHDF5 left empty, or `fault`.
function(latko_take_hdf5_from_compiler)
  set(folders ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  set(names "")
  foreach(library ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
    get_filename_component(folder ${library} DIRECTORY)
    get_filename_component(name ${library} NAME_WE)
    if(name MATCHES "hdf5" AND NOT name MATCHES "hl|cpp|fortran")
      string(REGEX REPLACE "^lib" "" name ${name})
      list(APPEND names ${name})
      list(APPEND folders ${folder})
    endif()
  endforeach()
  find_path(HDF5_C_WRAPPED_HEADERS hdf5.h PATHS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH)
  find_library(HDF5_C_WRAPPED_LIBRARY NAMES ${names} hdf5 PATHS ${folders} NO_DEFAULT_PATH)
  if(NOT HDF5_C_WRAPPED_HEADERS OR NOT HDF5_C_WRAPPED_LIBRARY)
    set(fault "${CMAKE_C_COMPILER} supplies HDF5, but does not show from where. In a new build folder, set CC \
to a plain C compiler and HDF5_ROOT to HDF5's prefix." PARENT_SCOPE)
  endif()
  set(HDF5_C_INCLUDE_DIRS ${HDF5_C_WRAPPED_HEADERS} PARENT_SCOPE)
  set(HDF5_C_LIBRARIES ${HDF5_C_WRAPPED_LIBRARY} ${CMAKE_DL_LIBS} PARENT_SCOPE)
endfunction()

# A parallel HDF5 links with any MPI, but aborts in its first call unless it was built for that one.
# The names that a library imports tell which that is. Sets `fault` if it is another.
function(latko_check_mpi_of_hdf5)
  latko_mpi_family(family)
  set(libraries ${HDF5_C_LIBRARY} ${HDF5_C_LIBRARIES})
  list(FILTER libraries INCLUDE REGEX "/libhdf5[^/]*$")
  if(NOT family OR NOT libraries)
    return()
  endif()
  list(GET libraries 0 library)
  file(STRINGS ${library} names REGEX "^(MPI_File_open|ompi_mpi_comm_(world|null))$")
  if(names MATCHES "ompi")
    set(its_family "Open MPI")
  elseif(names)
    set(its_family MPICH)
  endif()
  if(names AND NOT its_family STREQUAL family)
    set(fault "${library} is a parallel HDF5 for another MPI than this build's, which is ${family} or akin to \
it. latko needs only serial HDF5: install that (libhdf5-dev on Debian and Ubuntu), or set HDF5_ROOT to a serial \
one or to one for this MPI." PARENT_SCOPE)
  endif()
endfunction()

# Sets HDF5_C_LIBRARIES, HDF5_C_INCLUDE_DIRS and HDF5_VERSION, or else latko_hdf5_fault. It takes a
# serial HDF5 before a parallel one, as that suits any MPI. MPI must have been found.
function(latko_find_hdf5)
  find_package(HDF5 COMPONENTS C)
  if(NOT HDF5_FOUND)
    # Debian's h5cc can be there without its library, and FindHDF5 then tries no h5pcc.
    latko_forget_hdf5()
    set(HDF5_PREFER_PARALLEL ON)
    find_package(HDF5 COMPONENTS C)
  endif()
  set(fault "")
  if(NOT HDF5_FOUND)
    set(fault "latko needs HDF5. Install it (libhdf5-dev on Debian and Ubuntu), or set HDF5_ROOT to its prefix.")
  elseif(NOT HDF5_C_LIBRARIES)
    latko_take_hdf5_from_compiler()
  endif()
  latko_check_mpi_of_hdf5()
  if(fault)
    latko_forget_hdf5()
  endif()
  set(latko_hdf5_fault "${fault}" PARENT_SCOPE)
  foreach(name HDF5_C_LIBRARIES HDF5_C_INCLUDE_DIRS HDF5_VERSION)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Gives HDF5 a name, so that the exported targets need not hold its paths.
function(latko_name_hdf5 libraries headers)
  if(NOT TARGET latko_hdf5::hdf5)
    add_library(latko_hdf5::hdf5 INTERFACE IMPORTED)
    target_link_libraries(latko_hdf5::hdf5 INTERFACE ${libraries})
    foreach(folder ${headers})
      if(EXISTS ${folder})
        target_include_directories(latko_hdf5::hdf5 INTERFACE ${folder})
      endif()
    endforeach()
  endif()
endfunction()

# Makes latko::fortran where the project has that language. A compiled module suits one compiler
# only, so the application's own builds it.
function(latko_add_fortran source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET latko::fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/latko-modules)
  add_library(latko_fortran STATIC EXCLUDE_FROM_ALL ${source})
  add_library(latko::fortran ALIAS latko_fortran)
  set_target_properties(latko_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules}
                                                 POSITION_INDEPENDENT_CODE ON)
  target_include_directories(latko_fortran INTERFACE ${modules})
  target_link_libraries(latko_fortran PRIVATE ${ARGN})
  # A caller needs MPI's module for its communicator, unless another language hands it one.
  if(NOT TARGET MPI::MPI_Fortran)
    find_package(MPI QUIET COMPONENTS Fortran)
  endif()
  if(TARGET MPI::MPI_Fortran)
    target_link_libraries(latko_fortran INTERFACE MPI::MPI_Fortran)
  endif()
endfunction()
