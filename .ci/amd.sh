# shellcheck shell=bash
# Compiles kernels for AMD's current cards, with a compiler and headers from Debian unstable.

# Sets rocm_root, which holds Clang, the headers of HIP and the device libraries.
provide_rocm() {
  # shellcheck disable=SC2154 # kokkos.sh sets it
  rocm_root=$cache/rocm
  [[ -f $rocm_root/complete ]] && return 0
  is_amd64_debian || fail "ROCm is fetched on x86-64 Debian only.
Elsewhere, run ./quickstart build --backend hip --kokkos PREFIX with your own."
  need_tool patchelf
  say "fetching Clang and HIP from Debian unstable into $rocm_root (once)"
  start_download "$rocm_root" unstable amd64
  local version
  version=$(dependencies_of hipcc | sed -n 's/^rocm-device-libs-//p')
  download_with_libraries "clang-$version" "lld-$version"
  download_alone "clang-tools-$version" "libclang-common-$version-dev" "rocm-device-libs-$version" libamdhip64-dev
  unpack_download "$rocm_root"
  # They need a newer C library than the host may have.
  local libraries=$rocm_root/usr/lib/x86_64-linux-gnu
  ln -s "usr/lib/llvm-$version" "$rocm_root/llvm"
  patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath \
    --set-rpath "$libraries:$rocm_root/llvm/lib" "$rocm_root"/llvm/bin/{clang,clang-offload-bundler,lld}
  # A library's own run path would hide that of the program.
  patchelf --remove-rpath "$libraries"/libLLVM.so.* "$rocm_root"/llvm/lib/libclang-cpp.so.*
  touch "$rocm_root/complete"
}

# Usage: compile_for_amd TARGET KOKKOS_RELEASE
compile_for_amd() {
  provide_rocm
  provide_release "$2"
  # shellcheck disable=SC2154 # provide_release sets it
  configure_in "build/amd-$1" -S . "-DCMAKE_CXX_COMPILER=$rocm_root/llvm/bin/clang++" -DLATKO_BUILD_TESTS=OFF \
    "-DKokkos_DIR=$PWD/tests/setup/amd" "-DKOKKOS_HEADERS=$release_root/usr/include/kokkos" "-DAMD_TARGET=$1" \
    "-DROCM_ROOT=$rocm_root" -DCMAKE_DISABLE_FIND_PACKAGE_KokkosKernels=ON -DLATKO_BUILD_PROGRAM=OFF \
    -DCMAKE_OPTIMIZE_DEPENDENCIES=ON \
    '-DCMAKE_CXX_FLAGS_RELEASE=-O3 -Xarch_host -O0 -DNDEBUG' '-DLATKO_KERNELS=double-Su3TwoRows|Half-HisqPhase'
  cmake --build "build/amd-$1" --target latko_{core_base,core,core_block,comms,operators,operators_block}
}
