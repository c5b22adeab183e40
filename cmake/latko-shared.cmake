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
endmacro()

# Gives HDF5's libraries a name, so that the exported targets need not hold their paths.
function(latko_name_hdf5)
  if(NOT TARGET latko_hdf5::hdf5)
    add_library(latko_hdf5::hdf5 INTERFACE IMPORTED)
    target_link_libraries(latko_hdf5::hdf5 INTERFACE ${ARGN})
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
