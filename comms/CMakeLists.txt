latko_add_library(comms_base USES latko::core_base SOURCES src/exchange.cpp)

latko_add_library(
  comms KERNELS
  USES latko::core latko::comms_base
  SOURCES src/box_copy.cpp src/halo.cpp src/padded_field.cpp src/split_grid.cpp)

latko_add_library(
  comms_block KERNELS
  USES latko::core_block latko::comms_base
  SOURCES src/block_assembly.cpp src/block_exchange.cpp src/block_panels.cpp
          src/block_redistribution.cpp)
