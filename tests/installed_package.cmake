# Installs latko, builds the example against the installed package, and checks what it prints.
set(work ${BUILD}/tests/installed)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
run(${work}/prefix/bin/latko info)
run(${CMAKE_COMMAND} -S ${SOURCE}/examples -B ${work}/build -DCMAKE_PREFIX_PATH=${work}/prefix
    -DCMAKE_CXX_COMPILER=${COMPILER})
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/solve_wilson ${work}/prefix/share/latko/su3_a.nersc)
# Grid's first two values.
if(NOT output MATCHES "^0.870221\n0.0440926\n")
  message(FATAL_ERROR "The example printed:\n${output}")
endif()
run(${work}/build/multiply_blocks)
# 200 diagonal elements of 2, and 398 others of -1.
if(NOT output STREQUAL "1198\n")
  message(FATAL_ERROR "The block example printed:\n${output}")
endif()
