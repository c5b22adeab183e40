# What the lattice half and the block-sparse half share.
latko_add_library(
  core_base KERNELS
  USES MPI::MPI_CXX
  SOURCES src/buffer.cpp
          src/communicator.cpp
          src/device_api.cpp
          src/halo_path.cpp
          src/kernel_info.cpp
          src/memory.cpp
          src/profile.cpp
          src/reduction.cpp
          src/runtime.cpp
          src/system_info.cpp
          src/transfer.cpp)
target_link_libraries(latko_core_base PRIVATE ${CMAKE_DL_LIBS})

configure_file(include/latko/core/config.hpp.in include/latko/core/config.hpp)
target_include_directories(latko_core_base
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/ TYPE INCLUDE)

latko_add_library(
  core KERNELS
  USES latko::core_base
  SOURCES src/basis_ops.cpp
          src/coordinate.cpp
          src/field.cpp
          src/gauge_field.cpp
          src/geometry.cpp
          src/host_copy.cpp
          src/krylov_ops.cpp
          src/process_grid.cpp
          src/random.cpp
          src/shifted_steps.cpp
          src/site_layout.cpp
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
