# Text, tables, plots, and the profiler's record. They need neither Kokkos nor MPI.
latko_add_library(
  core_text
  SOURCES src/report src/device/system/host_facts.cpp src/device/system/toolkit_check.cpp
          src/profiler/record src/profiler/watch src/profiler/output)
target_link_libraries(latko_core_text PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(latko_core_text PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>
                                              $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_options(latko_core_text PRIVATE $<$<CONFIG:Release>:-O1>)

# The profiler as a Kokkos tool, for programs that know nothing of latko. It must fit into any of them,
# so it shows only Kokkos's callbacks, and needs only the compiler's own libraries.
find_package(Threads REQUIRED)
add_library(latko_tool MODULE $<TARGET_OBJECTS:latko_core_text>)
latko_add_sources(latko_tool src/profiler/tool)
latko_configure(latko_tool)
target_compile_features(latko_tool PRIVATE cxx_std_17)
target_include_directories(latko_tool PRIVATE $<TARGET_PROPERTY:latko_core_text,INCLUDE_DIRECTORIES>)
target_link_libraries(latko_tool PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(latko_tool PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/profiler/tool/exports.map,--as-needed,-z,nodelete")
set_target_properties(latko_tool PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS latko_tool LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# What the lattice half and the block-sparse half share.
latko_add_library(
  core_base KERNELS
  USES MPI::MPI_CXX latko::core_text
  SOURCES src/runtime src/device src/device/backend src/device/system src/profiler)
target_link_libraries(latko_core_base PRIVATE ${CMAKE_DL_LIBS})
if(LATKO_IMITATES_GPU)
  find_package(Boost CONFIG REQUIRED COMPONENTS context)
  target_link_libraries(latko_core_base PRIVATE $<BUILD_INTERFACE:Boost::context>)
endif()
latko_hold_kokkos(latko_core_base)

# From su4 to SU(4), the name that its traits have. Staggered fermions need SU(3).
string(TOLOWER "${LATKO_WITHOUT_GROUPS}" words)
if(NOT words MATCHES "^(s[up][0-9]+[,; ]*)*$" OR words MATCHES "su3")
  message(FATAL_ERROR "LATKO_WITHOUT_GROUPS is '${LATKO_WITHOUT_GROUPS}', but takes groups other than su3, as su4,sp4")
endif()
string(REGEX REPLACE "su([0-9]+)" "SU(\\1)" words "${words}")
string(REGEX REPLACE "sp([0-9]+)" "Sp(\\1)" latko_groups_left_out "${words}")

configure_file(include/latko/core/config.hpp.in include/latko/core/config.hpp)
target_include_directories(latko_core_text
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/ TYPE INCLUDE)

latko_add_library(core KERNELS USES latko::core_base SOURCES src/lattice)
target_include_directories(latko_core SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

latko_add_library(core_block KERNELS USES latko::core_base SOURCES src/block)
