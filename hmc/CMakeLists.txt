latko_add_library(hmc USES latko::io latko::solvers SOURCES src/dynamics src/run src/terms)
target_include_directories(latko_hmc SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
# Parsing gains nothing from optimisation, which would double its build time.
set_source_files_properties(src/run/run_table.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
