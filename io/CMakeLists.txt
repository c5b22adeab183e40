latko_add_library(
  io KERNELS
  USES latko::comms
  SOURCES src/input_file.cpp src/nersc.cpp src/nersc_header.cpp src/plaquette.cpp src/read_gauge.cpp)
