# Finds the libraries, and takes the back end from the Kokkos that it finds.

include(${CMAKE_CURRENT_LIST_DIR}/latko-shared.cmake)

# Kokkos's own version check accepts one major release only, and latko takes several. An
# application may have made the target itself.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos QUIET)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "latko needs Kokkos. Set Kokkos_ROOT to an installed one, or to the folder "
                        "that './quickstart kokkos' prints in latko's source.")
  endif()
endif()
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "latko needs Kokkos 3.4 or later, but found ${Kokkos_VERSION}")
endif()
# Some Kokkos installations come without it. Only crs_matrix.hpp and a baseline need it.
latko_find_kokkos_kernels(HINTS ${Kokkos_DIR}/../KokkosKernels)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
latko_find_hdf5()
if(latko_hdf5_fault)
  message(FATAL_ERROR "${latko_hdf5_fault}")
endif()
latko_name_hdf5("${HDF5_C_LIBRARIES}" "${HDF5_C_INCLUDE_DIRS}")
find_package(ZLIB REQUIRED)

if(Kokkos_ENABLE_CUDA)
  set(LATKO_BACKEND cuda)
  set(LATKO_BACKEND_CUDA ON)
elseif(Kokkos_ENABLE_HIP)
  set(LATKO_BACKEND hip)
  set(LATKO_BACKEND_HIP ON)
elseif(Kokkos_ENABLE_SYCL OR Kokkos_ENABLE_OPENMPTARGET OR Kokkos_ENABLE_OPENACC)
  message(FATAL_ERROR "latko runs on CUDA, HIP and CPUs, but this Kokkos has ${Kokkos_DEVICES}")
elseif(Kokkos_ENABLE_OPENMP)
  set(LATKO_BACKEND openmp)
elseif(Kokkos_ENABLE_THREADS OR Kokkos_ENABLE_PTHREAD)
  set(LATKO_BACKEND threads)
else()
  set(LATKO_BACKEND serial)
endif()
if(LATKO_EXPECTED_BACKEND AND NOT LATKO_EXPECTED_BACKEND STREQUAL LATKO_BACKEND)
  message(FATAL_ERROR "A build for ${LATKO_EXPECTED_BACKEND} was asked for, but the Kokkos in "
                      "${Kokkos_DIR} is for ${LATKO_BACKEND}. Set Kokkos_ROOT to another one.")
endif()

latko_name_gtl(${LATKO_BACKEND})
# It goes wherever MPI goes, once the target that brings MPI exists.
cmake_language(DEFER CALL target_link_libraries latko_core_base PUBLIC latko_gtl::gtl)

message(STATUS "latko: back end ${LATKO_BACKEND}, Kokkos ${Kokkos_VERSION}, "
               "Kokkos Kernels '${KokkosKernels_DIR}', HDF5 '${HDF5_VERSION}'")
