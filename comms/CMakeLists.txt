latko_add_library(comms_base USES latko::core_base SOURCES src/exchange/exchange.cpp)

latko_add_library(
  comms KERNELS
  USES latko::core latko::comms_base
  SOURCES src/lattice/box_copy.cpp src/lattice/field_use.cpp src/lattice/ghosts.cpp
          src/lattice/halo.cpp src/lattice/padded_field.cpp src/lattice/split_grid.cpp)

latko_add_library(
  comms_block KERNELS
  USES latko::core_block latko::comms_base
  SOURCES src/block/block_assembly.cpp src/block/block_exchange.cpp src/block/block_panels.cpp
          src/block/block_redistribution.cpp)
