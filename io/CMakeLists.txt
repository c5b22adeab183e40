latko_add_library(
  io_base
  USES latko::core_base
  SOURCES src/file/file_kind.cpp
          src/file/file_lock.cpp
          src/file/gzip_file.cpp
          src/file/input_file.cpp
          src/file/signatures.cpp
          src/file/staged_file.cpp)
target_link_libraries(latko_io_base PRIVATE ZLIB::ZLIB)

# These need neither fields nor Kokkos.
latko_add_library(
  io_headers
  USES latko::core latko::io_base
  SOURCES src/gauge/formats/bare_links.cpp
          src/gauge/formats/gauge_header.cpp
          src/gauge/formats/hirep.cpp
          src/gauge/formats/lime.cpp
          src/gauge/formats/lime_records.cpp
          src/gauge/formats/milc.cpp
          src/gauge/formats/nersc.cpp
          src/gauge/formats/openqcd.cpp)

latko_add_library(
  io KERNELS
  USES latko::comms latko::io_headers
  SOURCES src/file/checksum.cpp
          src/gauge/gauge_hdf5.cpp
          src/file/hdf5_file.cpp
          src/gauge/link_checks.cpp
          src/gauge/link_codec.cpp
          src/gauge/link_pieces.cpp
          src/gauge/link_stream.cpp
          src/gauge/openqcd_order.cpp
          src/gauge/plaquette.cpp
          src/gauge/read_gauge.cpp
          src/file/shared_file.cpp
          src/spinor/spinor_file.cpp
          src/gauge/write_gauge.cpp)
target_include_directories(latko_io SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(latko_io PRIVATE latko_hdf5::hdf5 ZLIB::ZLIB)

latko_add_library(
  io_block
  USES latko::comms_block latko::io_base
  SOURCES src/matrix/matrix_market.cpp src/matrix/matrix_market_parser.cpp)
target_link_libraries(latko_io_block PRIVATE ZLIB::ZLIB)
