latko_add_library(
  comms KERNELS
  USES latko::core
  SOURCES src/exchange.cpp src/halo.cpp src/padded_field.cpp)
