# Builds as part of latko, or by itself against an installed latko.
cmake_minimum_required(VERSION 3.22)
project(latko_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(latko REQUIRED)
endif()

add_executable(solve_wilson solve_wilson.cpp)
target_link_libraries(solve_wilson PRIVATE latko::latko)

add_executable(multiply_blocks multiply_blocks.cpp)
target_link_libraries(multiply_blocks PRIVATE latko::block)

add_subdirectory(tracers)
