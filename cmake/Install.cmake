# The installed package. It holds no path to itself, so it can be moved.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/latko)
set(kokkos_hint ${Kokkos_DIR})
if(LATKO_INSTALL_KOKKOS)
  cmake_path(ABSOLUTE_PATH Kokkos_DIR NORMALIZE)
  string(REGEX REPLACE "/lib(64)?/cmake/Kokkos/?$" "" kokkos_prefix ${Kokkos_DIR})
  if(kokkos_prefix STREQUAL Kokkos_DIR OR kokkos_prefix MATCHES "^(/usr|/usr/local|)$")
    message(FATAL_ERROR "LATKO_INSTALL_KOKKOS needs a Kokkos with a prefix of its own, not ${Kokkos_DIR}")
  endif()
  install(DIRECTORY ${kokkos_prefix}/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/latko/kokkos
          USE_SOURCE_PERMISSIONS PATTERN complete EXCLUDE)
  string(REPLACE ${kokkos_prefix} "\${CMAKE_CURRENT_LIST_DIR}/../../latko/kokkos" kokkos_hint ${Kokkos_DIR})
endif()
list(GET HDF5_C_LIBRARIES 0 hdf5_library)
latko_mpi_family(mpi_family)

install(EXPORT latko NAMESPACE latko:: FILE latko-targets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/latko-config.cmake.in latko-config.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(latko-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/latko-config.cmake ${PROJECT_BINARY_DIR}/latko-config-version.cmake
              cmake/latko-shared.cmake DESTINATION ${package_folder})
install(DIRECTORY data/ examples DESTINATION ${CMAKE_INSTALL_DATADIR}/latko)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/latko)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/latko)

include(${CMAKE_CURRENT_LIST_DIR}/PkgConfig.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME latko-${PROJECT_VERSION}-${LATKO_BACKEND}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES /\\\\.git/ ${PROJECT_SOURCE_DIR}/build/ ${PROJECT_BINARY_DIR}/)
  include(CPack)
endif()
