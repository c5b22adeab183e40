# Writes latko.pc from the targets' own link lines, for builds that do not use CMake.

# Appends to `flags` what `item` needs, and then `item` itself: a link line in reverse.
function(latko_append_link_flags item)
  string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
  if(NOT item OR item MATCHES "^\\$<|^::@" OR item IN_LIST visited)
    return()
  endif()
  list(APPEND visited ${item})
  if(TARGET ${item})
    get_target_property(needs ${item} INTERFACE_LINK_LIBRARIES)
    list(REVERSE needs)
    foreach(need IN LISTS needs)
      latko_append_link_flags("${need}")
    endforeach()
    get_target_property(type ${item} TYPE)
    get_target_property(is_imported ${item} IMPORTED)
    if(type STREQUAL INTERFACE_LIBRARY)
      set(item "")
    elseif(is_imported)
      get_target_property(item ${item} LOCATION)
    else()
      get_target_property(item ${item} NAME)
    endif()
  endif()
  if(item MATCHES "^(/.*)/lib([^/]+)\\.(a|so[.0-9]*)$")
    list(APPEND flags -l${CMAKE_MATCH_2})
    if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND flags -L${CMAKE_MATCH_1})
    endif()
  elseif(item MATCHES "^[-/]")
    list(APPEND flags ${item})
  elseif(item)
    list(APPEND flags -l${item})
  endif()
  set(flags ${flags} PARENT_SCOPE)
  set(visited ${visited} PARENT_SCOPE)
endfunction()

function(latko_write_pkg_config)
  # What the C++ compiler would add by itself.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "c\\+\\+|^m$")
  if(Kokkos_ENABLE_OPENMP)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    list(APPEND runtime ${OpenMP_CXX_LIBRARIES})
  endif()
  if(LATKO_BACKEND_HIP)
    list(APPEND runtime amdhip64)
  endif()
  set(flags "")
  set(visited "")
  foreach(item ${runtime} latko_gtl::gtl latko::latko)
    latko_append_link_flags(${item})
  endforeach()
  # A library that is named twice must stay in its later place, after all that need it.
  list(REMOVE_DUPLICATES flags)
  list(REVERSE flags)
  list(JOIN flags " " flags)
  if(LATKO_INSTALL_KOKKOS)
    string(REPLACE ${kokkos_prefix} "\${libdir}/latko/kokkos" flags "${flags}")
  endif()
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND " -I" OUTPUT_VARIABLE mpi_includes)
  list(JOIN mpi_includes "" mpi_includes)
  file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/latko.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@includes@
fortran_module=${includedir}/latko.f90

Name: latko
Description: @PROJECT_DESCRIPTION@, for @LATKO_BACKEND@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}@mpi_includes@ -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
Libs: -L${libdir} @flags@
]])
  install(FILES ${PROJECT_BINARY_DIR}/latko.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

latko_write_pkg_config()
