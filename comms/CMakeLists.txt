latko_add_library(
  comms KERNELS
  USES latko::core
  SOURCES src/box_copy.cpp src/exchange.cpp src/halo.cpp src/padded_field.cpp src/split_grid.cpp)
