# Text, tables and plots. They stay away from the device compiler.
latko_add_library(
  core_text
  SOURCES src/report/csv.cpp
          src/report/paths.cpp
          src/profiler/profile_data.cpp
          src/profiler/profile_findings.cpp
          src/profiler/profile_html.cpp
          src/profiler/profile_tables.cpp
          src/report/svg_plot.cpp
          src/report/text.cpp
          src/profiler/trace.cpp
          src/device/tuning_cache.cpp)
target_link_libraries(latko_core_text PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>
                                              $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_options(latko_core_text PRIVATE $<$<CONFIG:Release>:-O1>)

# What the lattice half and the block-sparse half share.
latko_add_library(
  core_base KERNELS
  USES MPI::MPI_CXX latko::core_text
  SOURCES src/device/buffer.cpp
          src/device/ceilings.cpp
          src/runtime/communicator.cpp
          src/runtime/cores.cpp
          src/device/device_api.cpp
          src/profiler/device_timers.cpp
          src/device/gpu_launch.cpp
          src/device/halo_path.cpp
          src/device/kernel_info.cpp
          src/profiler/kokkos_watch.cpp
          src/device/memory.cpp
          src/runtime/observer.cpp
          src/device/start_device.cpp
          src/profiler/automatic_profile.cpp
          src/profiler/profiler.cpp
          src/profiler/recorder.cpp
          src/device/reduction.cpp
          src/profiler/region.cpp
          src/runtime/runtime.cpp
          src/device/shape_search.cpp
          src/device/system_info.cpp
          src/device/system_warnings.cpp
          src/device/transfer.cpp
          src/device/tuner.cpp)
target_link_libraries(latko_core_base PRIVATE ${CMAKE_DL_LIBS})
latko_hold_kokkos(latko_core_base)

configure_file(include/latko/core/config.hpp.in include/latko/core/config.hpp)
target_include_directories(latko_core_text
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/ TYPE INCLUDE)

latko_add_library(
  core KERNELS
  USES latko::core_base
  SOURCES src/lattice/basis_ops.cpp
          src/lattice/coordinate.cpp
          src/lattice/field.cpp
          src/lattice/field_array.cpp
          src/lattice/gauge_field.cpp
          src/lattice/geometry.cpp
          src/lattice/groups.cpp
          src/lattice/process_grid.cpp
          src/lattice/random.cpp
          src/lattice/site_layout.cpp
          src/lattice/time_slices.cpp
          src/lattice/vector_ops.cpp)
target_include_directories(latko_core SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

latko_add_library(
  core_block KERNELS
  USES latko::core_base
  SOURCES src/block/block_axis.cpp
          src/block/block_layout.cpp
          src/block/block_matrix.cpp
          src/block/block_pattern.cpp
          src/block/block_values.cpp
          src/block/index_ops.cpp
          src/block/workspace.cpp)
