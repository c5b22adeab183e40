latko_add_library(ensemble USES latko::io latko::solvers SOURCES src/analysis src/input)
target_include_directories(latko_ensemble SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
