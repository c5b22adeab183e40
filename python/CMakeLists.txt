# The package goes to python/latko of the build folder, or into a wheel.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_of_python
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 2.12 CONFIG REQUIRED HINTS ${nanobind_of_python})

# With a domain of its own, it shares no types or exceptions with other modules.
nanobind_add_module(latko_python NB_DOMAIN latko NB_SUPPRESS_WARNINGS)
latko_add_sources(latko_python src src/lattice src/matrix)
latko_configure(latko_python)
target_include_directories(latko_python PRIVATE src)
target_link_libraries(latko_python PRIVATE latko::latko)
# Another module may bring another Kokkos.
target_link_options(latko_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/latko)
set_target_properties(latko_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                              INSTALL_RPATH_USE_LINK_PATH ON)

file(GLOB files CONFIGURE_DEPENDS latko/*.py latko/*.pyi latko/py.typed)
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  add_custom_command(OUTPUT ${package}/${name} DEPENDS ${file}
                     COMMAND ${CMAKE_COMMAND} -E copy ${file} ${package}/${name})
  list(APPEND copies ${package}/${name})
endforeach()
add_custom_target(latko_python_files DEPENDS ${copies})
add_dependencies(latko_python latko_python_files)

install(TARGETS latko_python LIBRARY DESTINATION latko COMPONENT python EXCLUDE_FROM_ALL)

# Writing the stub imports the module, which a login node without a GPU's driver cannot. So the stub is
# kept with the source, this target writes it anew, and a test compares the two.
set(stubgen ${Python_EXECUTABLE} ${nanobind_DIR}/../stubgen.py -q -i ${CMAKE_CURRENT_BINARY_DIR} -m latko._core
            -p ${CMAKE_CURRENT_SOURCE_DIR}/stub.patterns)
set(latko_stubgen ${stubgen} PARENT_SCOPE)
set(Python_EXECUTABLE ${Python_EXECUTABLE} PARENT_SCOPE)
add_custom_target(python-stub COMMAND ${stubgen} -o ${CMAKE_CURRENT_SOURCE_DIR}/latko/_core.pyi DEPENDS latko_python
                  VERBATIM)
