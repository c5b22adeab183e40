latko_add_library(hmc USES latko::ensemble SOURCES src/dynamics src/run src/terms)
