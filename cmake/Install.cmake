include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/latko)
install(EXPORT latko NAMESPACE latko:: FILE latko-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/latko-config.cmake.in latko-config.cmake @ONLY)
write_basic_package_version_file(latko-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/latko-config.cmake
              ${PROJECT_BINARY_DIR}/latko-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/latko)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
