# What the tests of the package share. They get SOURCE, BUILD, CC, CXX, FC and CHECKER.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ERROR_VARIABLE errors RESULT_VARIABLE failed
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failed)
    message(FATAL_ERROR "'${ARGN}' failed:\n${output}\n${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

# The arguments after the two folders go to CMake.
function(build source binary)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  run(${CMAKE_COMMAND} -S ${source} -B ${binary} -DCMAKE_CXX_COMPILER=${CXX} ${ARGN})
  run(${CMAKE_COMMAND} --build ${binary} --parallel ${cores})
endfunction()

# Runs the tests of the examples whose names match `tests` on the programs in `folder`.
function(check_examples folder tests)
  if(FC AND tests STREQUAL "*" AND NOT EXISTS ${folder}/square_matrix)
    message(FATAL_ERROR "The Fortran example was not built in ${folder}")
  endif()
  run(${CMAKE_COMMAND} -E env LATKO_TEST_EXAMPLES=${folder} ${CHECKER} --gtest_filter=Examples.${tests})
  message(STATUS "${folder}:\n${output}")
endfunction()

# Uses the package in `prefix` from CMake, from projects in C or Fortran alone, and through pkg-config.
function(check_package prefix work)
  build(${prefix}/share/latko/examples ${work}/examples -DCMAKE_PREFIX_PATH=${prefix})
  check_examples(${work}/examples "*")

  build(${SOURCE}/tests/package/c_only ${work}/c_only -DCMAKE_PREFIX_PATH=${prefix})
  check_examples(${work}/c_only "*FromC")

  if(FC)
    build(${SOURCE}/tests/package/fortran_only ${work}/fortran_only -DCMAKE_PREFIX_PATH=${prefix})
    check_examples(${work}/fortran_only "*LoopFromFortran")
  endif()

  file(GLOB_RECURSE description ${prefix}/latko.pc)
  cmake_path(GET description PARENT_PATH folder)
  run(${CMAKE_COMMAND} -E env PKG_CONFIG_PATH=${folder} pkg-config --cflags --libs latko)
  separate_arguments(flags UNIX_COMMAND "${output} $ENV{LDFLAGS}")
  set(run_paths ${flags})
  list(FILTER run_paths INCLUDE REGEX "^-L")
  list(TRANSFORM run_paths REPLACE "^-L" "-Wl,-rpath,")
  file(MAKE_DIRECTORY ${work}/plain)
  run(${CC} -std=c99 ${SOURCE}/examples/hisq_pion.c -o ${work}/plain/hisq_pion ${flags} ${run_paths})
  check_examples(${work}/plain "*FromC")
  # Here the linker drops a shared library that nothing before it needs, as it does on Debian.
  run(${CC} -std=c99 ${SOURCE}/tests/package/blocks_only.c -o ${work}/plain/blocks_only -Wl,--as-needed ${flags}
      ${run_paths})
  run(${work}/plain/blocks_only)
endfunction()
