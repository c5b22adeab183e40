# The set-up on machines unlike this one, whose tools are mocked.
latko_add_test(setup-hdf5 ${CMAKE_CURRENT_LIST_DIR}/hdf5.sh ${CMAKE_COMMAND} ${CMAKE_C_COMPILER})
