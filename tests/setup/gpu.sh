#!/usr/bin/env bash
# The GPU that ./quickstart builds for, and its refusals.
# shellcheck source=tests/setup/checks.sh
source "$(dirname "$0")/checks.sh"

# Usage: mock_kokkos FOLDER MAJOR MINOR NAME...
mock_kokkos() {
  mkdir -p "$1"/{core/src,cmake}
  touch "$1/core/src/Kokkos_Core.hpp"
  printf 'set(Kokkos_VERSION_MAJOR %s)\nset(Kokkos_VERSION_MINOR %s)\n' "$2" "$3" >"$1/CMakeLists.txt"
  printf 'kokkos_arch_option(%s GPU)\n' "${@:4}" >"$1/cmake/kokkos_arch.cmake"
}

# Usage: mock_installed FOLDER NAMES
mock_installed() {
  mkdir "$1"
  touch "$1/KokkosConfig.cmake"
  echo "set(Kokkos_ARCH $2)" >"$1/KokkosConfigCommon.cmake"
}

shared=(PASCAL60 PASCAL61 VOLTA70 TURING75 AMPERE80 AMPERE86 VEGA906 ARMV80)
mock_kokkos old 3 4 "${shared[@]}"
mock_kokkos new 4 7 "${shared[@]}" ADA89 HOPPER90 BLACKWELL100 BLACKWELL120 AMD_GFX90A AMD_GFX942 AMD_GFX942_APU
mock_installed for-a100 'ZEN3;AMPERE80'
mock_installed for-mi300a AMD_GFX942_APU

# shellcheck disable=SC2016 # the mocks expand these
{
  mock bin/nvidia-smi 'case $CARD in
    "") echo "No devices were found" && exit 6 ;;
    old-driver) [[ $1 == -L ]] && echo "GPU 0: Tesla V100" ;;
    *) printf "%s\n" "$CARD" "$CARD" ;; esac'
  mock bin/rocm_agent_enumerator 'printf "%s\n" gfx000 $CARD'
  mock bin/nvcc 'printf "sm_%s\n" $CODES'
  mock bin/hipcc '[[ $1 == --version || " $CODES " == *" ${1#*=} "* ]]'
  # The first use of CMake shows what would be built.
  mock bin/cmake 'echo "would build $* for $HCC_AMDGPU_TARGET" && exit 1'
  # No dependency is missing, so nothing is installed.
  for tool in g++ make patch mpicc h5cc gfortran pkg-config; do mock "bin/$tool" :; done
}
export PATH=$work/bin:$PATH LATKO_CACHE=$work/cache CXX=g++
unset Kokkos_ROOT HCC_AMDGPU_TARGET
cuda12='60 61 70 75 80 86 89 90' cuda13='75 80 86 89 90 100 103 120 121' rocm5='gfx906 gfx90a' rocm6="$rocm5 gfx942"

# Usage: cuda|hip CARD TOOLKIT ARGUMENT...
cuda() { CARD=$1 CODES=$2 "$source/quickstart" --backend cuda "${@:3}"; }
hip() { CARD=$1 CODES=$2 "$source/quickstart" --backend hip "${@:3}"; }
builds() { expect fails "would build.*$1" "${@:2}" --build-dir build; }
refuses() { expect fails "^latko: [^:]*$1[^:]*\$" "${@:2}" --build-dir build; }

builds ARCH_HOPPER90= cuda '' "$cuda13" --kokkos-source old
builds ARCH_PASCAL60= cuda 6.0 "$cuda12" --kokkos-source old
builds ARCH_AMPERE86= cuda 8.9 "$cuda13" --kokkos-source old
builds ARCH_ADA89= cuda 8.9 "$cuda13" --kokkos-source new
builds ARCH_AMPERE86= cuda 8.9 '80 86' --kokkos-source new
builds ARCH_BLACKWELL100= cuda 10.3 "$cuda13" --kokkos-source new
builds ARCH_BLACKWELL120= cuda 12.0 "$cuda13" --kokkos-source new
builds ARCH_AMPERE80= cuda 12.0 "$cuda13" --kokkos-source old --gpu-arch AMPERE80
refuses 'cannot build for sm_100. It knows PASCAL60 .* HOPPER90.*--kokkos-source' cuda 10.0 "$cuda13" --kokkos-source old
refuses 'cannot build for sm_110' cuda 11.0 "$cuda13" --kokkos-source new
refuses 'cannot build for ARMV80' cuda 9.0 "$cuda13" --kokkos-source new --gpu-arch ARMV80
refuses 'nvcc cannot build for PASCAL60.*CUDA toolkit' cuda 6.0 "$cuda13" --kokkos-source old
refuses 'nvcc cannot build for BLACKWELL120' cuda 12.0 "$cuda12" --kokkos-source new
refuses 'with --gpu-arch' cuda old-driver "$cuda12" --kokkos-source old

builds 'ARCH_VEGA906=.* for gfx906 ' hip '' "$rocm5" --kokkos-source old
builds 'ARCH_AMD_GFX90A=.* for gfx90a ' hip gfx90a "$rocm5" --kokkos-source new
builds 'ARCH_AMD_GFX942=' hip gfx942 "$rocm6" --kokkos-source new
builds 'ARCH_AMD_GFX942_APU=.* for gfx942 ' hip '' "$rocm6" --kokkos-source new --gpu-arch AMD_GFX942_APU
refuses 'cannot build for gfx90a. It knows VEGA906' hip gfx90a "$rocm6" --kokkos-source old
refuses 'hipcc cannot build for AMD_GFX942.*ROCm' hip gfx942 "$rocm5" --kokkos-source new

builds 'for gfx942 ' hip '' "$rocm6" --kokkos for-mi300a
builds for-a100 cuda 8.6 "$cuda13" --kokkos for-a100
builds for-a100 cuda 7.5 "$cuda13" --kokkos for-a100 build
refuses "is for AMPERE80.*this machine's card" cuda 9.0 "$cuda13" --kokkos for-a100
refuses 'is for AMPERE80.*HOPPER90' cuda '' "$cuda13" --kokkos for-a100 --gpu-arch HOPPER90 build
refuses 'hipcc cannot build' hip '' "$rocm5" --kokkos for-mi300a
