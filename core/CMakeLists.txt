latko_add_library(
  core KERNELS
  USES MPI::MPI_CXX
  SOURCES src/basis_ops.cpp
          src/buffer.cpp
          src/communicator.cpp
          src/coordinate.cpp
          src/device_api.cpp
          src/field.cpp
          src/gauge_field.cpp
          src/geometry.cpp
          src/host_copy.cpp
          src/kernel_info.cpp
          src/krylov_ops.cpp
          src/memory.cpp
          src/process_grid.cpp
          src/profile.cpp
          src/random.cpp
          src/reduction.cpp
          src/runtime.cpp
          src/shifted_steps.cpp
          src/site_layout.cpp
          src/system_info.cpp
          src/transfer.cpp
          src/vector_ops.cpp)
target_link_libraries(latko_core PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(latko_core SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

configure_file(include/latko/core/config.hpp.in include/latko/core/config.hpp)
target_include_directories(latko_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/ TYPE INCLUDE)
