latko_add_library(
  io_base
  USES latko::core_base
  SOURCES src/file_kind.cpp
          src/file_lock.cpp
          src/gzip_file.cpp
          src/input_file.cpp
          src/signatures.cpp
          src/staged_file.cpp)
target_link_libraries(latko_io_base PRIVATE ZLIB::ZLIB)

# These need neither fields nor Kokkos.
latko_add_library(
  io_headers
  USES latko::core latko::io_base
  SOURCES src/bare_links.cpp
          src/gauge_header.cpp
          src/hirep.cpp
          src/lime.cpp
          src/lime_records.cpp
          src/milc.cpp
          src/nersc.cpp
          src/openqcd.cpp)

latko_add_library(
  io KERNELS
  USES latko::comms latko::io_headers
  SOURCES src/checksum.cpp
          src/gauge_hdf5.cpp
          src/hdf5_file.cpp
          src/link_checks.cpp
          src/link_codec.cpp
          src/link_pieces.cpp
          src/link_stream.cpp
          src/openqcd_order.cpp
          src/plaquette.cpp
          src/read_gauge.cpp
          src/shared_file.cpp
          src/spinor_file.cpp
          src/write_gauge.cpp)
target_include_directories(latko_io SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(latko_io PRIVATE latko_hdf5::hdf5 ZLIB::ZLIB)

latko_add_library(
  io_block
  USES latko::comms_block latko::io_base
  SOURCES src/matrix_market.cpp src/matrix_market_parser.cpp)
target_link_libraries(latko_io_block PRIVATE ZLIB::ZLIB)
