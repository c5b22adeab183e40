latko_add_library(comms_base USES latko::core_base SOURCES src/exchange.cpp)

latko_add_library(
  comms KERNELS
  USES latko::core latko::comms_base
  SOURCES src/box_copy.cpp src/halo.cpp src/padded_field.cpp src/split_grid.cpp)
