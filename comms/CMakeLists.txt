latko_add_library(comms_base USES latko::core_base SOURCES src/exchange)

latko_add_library(comms KERNELS USES latko::core latko::comms_base SOURCES src/lattice)

latko_add_library(comms_block KERNELS USES latko::core_block latko::comms_base SOURCES src/block)
