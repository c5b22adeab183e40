# Text, tables and plots. They stay away from the device compiler.
latko_add_library(
  core_text
  SOURCES src/csv.cpp
          src/paths.cpp
          src/profile_data.cpp
          src/profile_findings.cpp
          src/profile_html.cpp
          src/profile_tables.cpp
          src/svg_plot.cpp
          src/text.cpp
          src/trace.cpp
          src/tuning_cache.cpp)
target_link_libraries(latko_core_text PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>
                                              $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_options(latko_core_text PRIVATE $<$<CONFIG:Release>:-O1>)

# What the lattice half and the block-sparse half share.
latko_add_library(
  core_base KERNELS
  USES MPI::MPI_CXX latko::core_text
  SOURCES src/buffer.cpp
          src/ceilings.cpp
          src/communicator.cpp
          src/cores.cpp
          src/device_api.cpp
          src/device_timers.cpp
          src/gpu_launch.cpp
          src/halo_path.cpp
          src/kernel_info.cpp
          src/kokkos_watch.cpp
          src/memory.cpp
          src/profile.cpp
          src/profiler.cpp
          src/recorder.cpp
          src/reduction.cpp
          src/region.cpp
          src/runtime.cpp
          src/shape_search.cpp
          src/system_info.cpp
          src/system_warnings.cpp
          src/transfer.cpp
          src/tuner.cpp)
target_link_libraries(latko_core_base PRIVATE ${CMAKE_DL_LIBS})
latko_hold_kokkos(latko_core_base)

configure_file(include/latko/core/config.hpp.in include/latko/core/config.hpp)
target_include_directories(latko_core_text
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/ TYPE INCLUDE)

latko_add_library(
  core KERNELS
  USES latko::core_base
  SOURCES src/basis_ops.cpp
          src/coordinate.cpp
          src/field.cpp
          src/field_array.cpp
          src/gauge_field.cpp
          src/geometry.cpp
          src/krylov_ops.cpp
          src/process_grid.cpp
          src/random.cpp
          src/shifted_steps.cpp
          src/site_layout.cpp
          src/time_slices.cpp
          src/vector_ops.cpp)
target_include_directories(latko_core SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

latko_add_library(
  core_block KERNELS
  USES latko::core_base
  SOURCES src/block_axis.cpp
          src/block_layout.cpp
          src/block_matrix.cpp
          src/block_pattern.cpp
          src/block_values.cpp
          src/index_ops.cpp
          src/workspace.cpp)
