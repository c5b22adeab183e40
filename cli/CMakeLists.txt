find_package(CLI11 REQUIRED)

add_executable(
  latko_cli
  src/options/action_options.cpp
  src/performance/bench_command.cpp
  src/performance/bench_file.cpp
  src/performance/child_process.cpp
  src/performance/compare_command.cpp
  src/lattice/convert_command.cpp
  src/options/deflation_options.cpp
  src/lattice/gauge_output.cpp
  src/lattice/hmc_command.cpp
  src/performance/info_command.cpp
  src/lattice/inspect_command.cpp
  src/options/lattice_options.cpp
  src/lattice/links_command.cpp
  src/main.cpp
  src/matrix/matrix_commands.cpp
  src/options/matrix_options.cpp
  src/lattice/measure_command.cpp
  src/options/option_values.cpp
  src/lattice/solve_command.cpp
  src/options/source_options.cpp
  src/lattice/solve_report.cpp
  src/lattice/stop_signals.cpp
  src/performance/sweep_command.cpp
  src/performance/sweep_plan.cpp
  src/performance/sweep_plots.cpp
  src/watched_command.cpp)
latko_configure(latko_cli)
target_include_directories(latko_cli PRIVATE src)
set_target_properties(latko_cli PROPERTIES OUTPUT_NAME latko)
latko_set_run_path(latko_cli ${CMAKE_INSTALL_BINDIR})
target_link_libraries(latko_cli PRIVATE latko::latko latko::perf CLI11::CLI11 fmt::fmt-header-only
                                        nlohmann_json::nlohmann_json)
# Option parsing gains nothing from optimisation, which would double its build time.
target_compile_options(latko_cli PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS latko_cli)
