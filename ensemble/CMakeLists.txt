latko_add_library(ensemble USES latko::io latko::solvers SOURCES src/analysis src/input src/measurements src/run)
target_include_directories(latko_ensemble SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
target_link_libraries(latko_ensemble PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>
                                             $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# It only directs kernels, and optimisation would double its build time.
target_compile_options(latko_ensemble PRIVATE $<$<CONFIG:Release>:-O1>)
