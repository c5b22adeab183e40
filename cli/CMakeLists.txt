find_package(CLI11 REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

add_executable(
  latko_cli
  src/bench_command.cpp
  src/bench_file.cpp
  src/child_process.cpp
  src/compare_command.cpp
  src/convert_command.cpp
  src/deflation_options.cpp
  src/hmc_command.cpp
  src/info_command.cpp
  src/inspect_command.cpp
  src/lattice_options.cpp
  src/links_command.cpp
  src/main.cpp
  src/matrix_commands.cpp
  src/matrix_options.cpp
  src/measure_command.cpp
  src/option_values.cpp
  src/run_file.cpp
  src/run_table.cpp
  src/solve_command.cpp
  src/solve_options.cpp
  src/solve_report.cpp
  src/stop_signals.cpp
  src/sweep_command.cpp
  src/sweep_plan.cpp
  src/sweep_plots.cpp
  src/target_rows.cpp
  src/targets_command.cpp
  src/watched_command.cpp)
latko_configure(latko_cli)
set_target_properties(latko_cli PROPERTIES OUTPUT_NAME latko)
latko_set_run_path(latko_cli ${CMAKE_INSTALL_BINDIR})
target_link_libraries(latko_cli PRIVATE latko::latko latko::perf CLI11::CLI11 fmt::fmt-header-only
                                        nlohmann_json::nlohmann_json)
target_include_directories(latko_cli SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
# Option parsing gains nothing from optimisation, which would double its build time.
target_compile_options(latko_cli PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS latko_cli)
