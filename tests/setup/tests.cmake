# The set-up on machines unlike this one, whose tools are mocked.
latko_add_test(setup-hdf5 ${CMAKE_CURRENT_LIST_DIR}/hdf5.sh ${CMAKE_COMMAND} ${CMAKE_C_COMPILER})
latko_add_test(setup-gpu ${CMAKE_CURRENT_LIST_DIR}/gpu.sh)
latko_add_test(
  setup-gtl ${CMAKE_CURRENT_LIST_DIR}/gtl.sh ${CMAKE_COMMAND} ${CMAKE_C_COMPILER} ${LATKO_BACKEND}
  -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DKokkos_DIR=${Kokkos_DIR} -DMPI_CXX_COMPILER=${MPI_CXX_COMPILER})
