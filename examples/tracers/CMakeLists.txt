# Builds as part of latko, or by itself against an installed latko.
cmake_minimum_required(VERSION 3.22)
project(tracers LANGUAGES C CXX)

if(NOT TARGET latko::profiler)
  find_package(latko REQUIRED)
endif()
find_package(CLI11 REQUIRED)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)

# Only this part goes through the device compiler.
add_library(tracers_model STATIC ocean.cpp)
target_link_libraries(tracers_model PRIVATE Kokkos::kokkos latko::profiler)

add_executable(tracers main.cpp output.cpp)
target_include_directories(tracers SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(tracers PRIVATE tracers_model latko::profiler CLI11::CLI11 ${HDF5_C_LIBRARIES})
