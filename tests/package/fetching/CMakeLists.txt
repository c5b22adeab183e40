cmake_minimum_required(VERSION 3.22)
project(application LANGUAGES C CXX Fortran)

include(FetchContent)
FetchContent_Declare(latko GIT_REPOSITORY ${LATKO_URL} GIT_TAG ${LATKO_TAG})
FetchContent_MakeAvailable(latko)

find_package(Kokkos REQUIRED)
add_subdirectory(${latko_SOURCE_DIR}/examples examples)
