latko_add_library(
  hmc
  USES latko::io latko::solvers
  SOURCES src/run/chain_files.cpp
          src/run/chain_review.cpp
          src/run/checkpoint.cpp
          src/terms/fermion_action.cpp
          src/terms/fermion_matrix.cpp
          src/terms/fermion_term.cpp
          src/terms/gauge_action.cpp
          src/dynamics/markov_chain.cpp
          src/terms/matrix_power.cpp
          src/dynamics/molecular_dynamics.cpp
          src/terms/pseudofermion.cpp
          src/run/run.cpp
          src/run/run_file.cpp
          src/run/run_settings.cpp
          src/run/run_table.cpp
          src/terms/staggered_term.cpp
          src/run/statistics.cpp
          src/terms/wilson_term.cpp)
target_include_directories(latko_hmc SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
# Parsing gains nothing from optimisation, which would double its build time.
set_source_files_properties(src/run/run_table.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
