#!/usr/bin/env bash
# Cray MPICH's GPU transport layer reaches the program, the installed package and latko.pc.
# The arguments after the third configure latko as this build is.
# shellcheck source=tests/setup/checks.sh
source "$(dirname "$0")/checks.sh"
cmake=$1 cc=$2 backend=$3

mkdir lib
for name in cuda hsa; do "$cc" -shared -fPIC -x c - -o "lib/libmpi_gtl_$name.so" <<<'int transport;'; done
unset CRAY_ACCEL_TARGET "${!PE_MPICH_GTL_@}"
export PE_MPICH_GTL_DIR_nvidia80=-L$work/lib PE_MPICH_GTL_LIBS_nvidia80=-lmpi_gtl_cuda
export PE_MPICH_GTL_DIR_amd_gfx90a=-L$work/lib PE_MPICH_GTL_LIBS_amd_gfx90a=-lmpi_gtl_hsa

mkdir probe
echo 'int main(void) { return 0; }' >probe/main.c
cat >probe/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(probe LANGUAGES C)
include($source/cmake/latko-shared.cmake)
latko_name_gtl(\${BACKEND} "\${FALLBACK}")
add_executable(probe main.c)
target_link_libraries(probe PRIVATE -Wl,--as-needed latko_gtl::gtl)
END

# Usage: loaded BACKEND [SETTING...]. Prints the transport layers that a program loads.
loaded() {
  "$cmake" -S probe -B probe/build -ULATKO_GTL_LIBRARY -UFALLBACK "-DBACKEND=$1" "${@:2}" >/dev/null &&
    "$cmake" --build probe/build >/dev/null && echo "[$(ldd probe/build/probe | grep -o '/libmpi_gtl_[a-z]*')]"
}

expect passes '\[/libmpi_gtl_cuda]' loaded cuda
CRAY_ACCEL_TARGET=nvidia80 expect passes '\[/libmpi_gtl_hsa]' loaded hip
expect passes '\[]' loaded openmp
CRAY_ACCEL_TARGET=amd_gfx90a expect passes '\[/libmpi_gtl_hsa]' loaded openmp
expect passes '\[]' loaded cuda -DLATKO_GTL_LIBRARY=OFF
PE_MPICH_GTL_LIBS_nvidia80='' expect passes '\[/libmpi_gtl_cuda]' loaded cuda "-DFALLBACK=$work/lib/libmpi_gtl_cuda.so"
PE_MPICH_GTL_LIBS_nvidia80=-lmpi_gtl_gone expect fails 'Set LATKO_GTL_LIBRARY' loaded cuda

library=$work/lib/libmpi_gtl_cuda.so
if [[ $backend == hip ]]; then library=$work/lib/libmpi_gtl_hsa.so; fi
CRAY_ACCEL_TARGET=nvidia80 expect passes '' "$cmake" -S "$source" -B build -DLATKO_BUILD_TESTS=OFF \
  -DCMAKE_DISABLE_FIND_PACKAGE_DBCSR=ON "${@:4}"
expect passes '' grep -rq --include=link.txt --include=build.ninja -e "--no-as-needed,$library" build
expect passes "--no-as-needed,$library" cat build/latko.pc
expect passes "$library" cat build/latko-config.cmake
expect passes '' grep -rq --include=latko-targets.cmake latko_gtl::gtl build
