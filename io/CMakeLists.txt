latko_add_library(
  io_base
  USES latko::core_base
  SOURCES src/file/file_kind.cpp src/file/file_lock.cpp src/file/gzip_file.cpp
          src/file/input_file.cpp src/file/signatures.cpp src/file/staged_file.cpp)
target_link_libraries(latko_io_base PRIVATE ZLIB::ZLIB)

latko_add_library(io_hdf5 USES latko::io_base SOURCES src/file/hdf5_file.cpp src/file/shared_file.cpp)
target_include_directories(latko_io_hdf5 SYSTEM PRIVATE ${HDF5_C_INCLUDE_DIRS})
target_link_libraries(latko_io_hdf5 PRIVATE latko_hdf5::hdf5)

# These need neither fields nor Kokkos.
latko_add_library(io_headers USES latko::core latko::io_base SOURCES src/gauge/formats)

latko_add_library(io KERNELS USES latko::comms latko::io_headers latko::io_hdf5 SOURCES src/file src/gauge src/results src/spinor)
target_link_libraries(latko_io PRIVATE ZLIB::ZLIB)

# It stands apart, so that only a program that calls it needs HDF5.
latko_add_library(io_block_hdf5 USES latko::comms_block latko::io_hdf5
                  SOURCES src/matrix/matrix_file.cpp src/matrix/matrix_hdf5.cpp)

latko_add_library(io_block USES latko::comms_block latko::io_base SOURCES src/matrix)
target_link_libraries(latko_io_block PRIVATE ZLIB::ZLIB)
target_link_libraries(latko_io_block_hdf5 PUBLIC latko::io_block)
