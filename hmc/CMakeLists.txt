latko_add_library(
  hmc
  USES latko::io latko::solvers
  SOURCES src/chain_files.cpp
          src/chain_review.cpp
          src/checkpoint.cpp
          src/fermion_action.cpp
          src/fermion_matrix.cpp
          src/fermion_term.cpp
          src/gauge_action.cpp
          src/markov_chain.cpp
          src/matrix_power.cpp
          src/molecular_dynamics.cpp
          src/pseudofermion.cpp
          src/run.cpp
          src/run_settings.cpp
          src/staggered_term.cpp
          src/statistics.cpp
          src/wilson_term.cpp)
