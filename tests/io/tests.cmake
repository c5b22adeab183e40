latko_add_sources(latko_tests io/file_calls_test.cpp)

# tests/cli/locks_test.cpp preloads it, from beside the examples.
add_library(latko_no_flock MODULE io/no_flock.cpp)
latko_configure(latko_no_flock)
set_target_properties(latko_no_flock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(latko_cli_tests latko_no_flock)
