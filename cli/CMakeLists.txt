find_package(CLI11 REQUIRED)

add_executable(latko_cli)
latko_add_sources(latko_cli src src/lattice src/lattice/solve src/matrix src/options src/performance
                  src/performance/compare src/performance/sweep)
latko_configure(latko_cli)
target_include_directories(latko_cli PRIVATE src)
set_target_properties(latko_cli PROPERTIES OUTPUT_NAME latko)
latko_set_run_path(latko_cli ${CMAKE_INSTALL_BINDIR})
target_link_libraries(latko_cli PRIVATE latko::latko latko::perf CLI11::CLI11 fmt::fmt-header-only
                                        nlohmann_json::nlohmann_json)
# Option parsing gains nothing from optimisation, which would double its build time.
target_compile_options(latko_cli PRIVATE $<$<CONFIG:Release>:-O1>)
# `latko profile` looks for the tool library there, and then in the build's folder lib.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(CONFIGURE OUTPUT library_folder.hpp CONTENT "#define LATKO_LIBRARY_FOLDER \"${libraries}\"\n")
target_include_directories(latko_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(latko_cli latko_tool)
install(TARGETS latko_cli)
