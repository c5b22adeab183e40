# Stands for a Kokkos with HIP, which Debian does not build. It takes the headers of one for CPUs from
# KOKKOS_HEADERS and configures them for AMD_TARGET, with the HIP in ROCM_ROOT. There is no library, so
# nothing can be linked.
set(Kokkos_ENABLE_HIP ON)
set(Kokkos_DEVICES HIP SERIAL)
string(TOUPPER AMD_${AMD_TARGET} Kokkos_ARCH)
if(TARGET Kokkos::kokkos)
  return()
endif()

function(write_kokkos_header name text)
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/kokkos/${name} CONTENT "#pragma once\n${text}\n" @ONLY)
endfunction()

file(STRINGS ${KOKKOS_HEADERS}/KokkosCore_config.h settings REGEX "^#define ")
list(FILTER settings EXCLUDE REGEX "OPENMP|SERIAL")
list(JOIN settings "\n" settings)
string(REGEX MATCH "KOKKOS_VERSION_MAJOR ([0-9]+)" Kokkos_VERSION "${settings}")
set(Kokkos_VERSION ${CMAKE_MATCH_1})
string(REGEX MATCH "KOKKOS_ENABLE_CXX([0-9]+)" standard "${settings}")
set(standard ${CMAKE_MATCH_1})
write_kokkos_header(KokkosCore_config.h "${settings}
#define KOKKOS_ENABLE_SERIAL
#define KOKKOS_ENABLE_HIP
#define KOKKOS_ARCH_${Kokkos_ARCH}
#define KOKKOS_ARCH_AMD_GPU \"${AMD_TARGET}\"")
write_kokkos_header(KokkosCore_Config_SetupBackend.hpp "#include <setup/Kokkos_Setup_HIP.hpp>")
write_kokkos_header(KokkosCore_Config_FwdBackend.hpp
                    "#include <fwd/Kokkos_Fwd_SERIAL.hpp>\n#include <fwd/Kokkos_Fwd_HIP.hpp>")
write_kokkos_header(KokkosCore_Config_DeclareBackend.hpp
                    "#include <decl/Kokkos_Declare_SERIAL.hpp>\n#include <decl/Kokkos_Declare_HIP.hpp>")
write_kokkos_header(desul/atomics/Config.hpp "#define DESUL_ATOMICS_ENABLE_HIP")

file(GLOB device_libraries ${ROCM_ROOT}/llvm/lib/clang/*/amdgcn/bitcode)
add_library(Kokkos::kokkoscore INTERFACE IMPORTED)
# By itself, Clang would take an installed HIP's headers before those in ROCM_ROOT.
target_include_directories(Kokkos::kokkoscore INTERFACE ${CMAKE_BINARY_DIR}/kokkos ${KOKKOS_HEADERS}
                                                        ${ROCM_ROOT}/usr/include)
target_compile_features(Kokkos::kokkoscore INTERFACE cxx_std_${standard})
target_compile_options(
  Kokkos::kokkoscore INTERFACE -xhip --offload-arch=${AMD_TARGET} --rocm-path=${ROCM_ROOT}/usr
                               --rocm-device-lib-path=${device_libraries})
add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_link_libraries(Kokkos::kokkos INTERFACE Kokkos::kokkoscore)
