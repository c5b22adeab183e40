latko_add_library(io_base USES latko::core_base SOURCES src/input_file.cpp src/staged_file.cpp)

latko_add_library(
  io KERNELS
  USES latko::comms latko::io_base
  SOURCES src/checksum.cpp
          src/gauge_hdf5.cpp
          src/hdf5_file.cpp
          src/nersc.cpp
          src/nersc_header.cpp
          src/plaquette.cpp
          src/read_gauge.cpp
          src/spinor_file.cpp
          src/write_gauge.cpp)
target_include_directories(latko_io SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(latko_io PRIVATE ${HDF5_C_LIBRARIES})

latko_add_library(
  io_block
  USES latko::comms_block latko::io_base
  SOURCES src/matrix_market.cpp src/matrix_market_parser.cpp)
