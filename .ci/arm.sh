# shellcheck shell=bash
# Cross-compiles a few of the library's tests for 64-bit Arm, and runs them under QEMU.

# Sets arm_root, which holds the libraries for Arm. Those that are only headers are the host's.
provide_arm_libraries() {
  # shellcheck disable=SC2154 # kokkos.sh sets it
  arm_root=$cache/arm-libraries-$(this_release)
  [[ -f $arm_root/complete ]] && return 0
  is_amd64_debian || fail "the libraries for Arm are fetched on x86-64 Debian only.
On an Arm machine, run ./quickstart test."
  say "fetching the libraries for Arm into $arm_root (once)"
  start_download "$arm_root" "$(this_release)" arm64
  download_with_libraries libmpich-dev libhdf5-dev zlib1g-dev libfmt-dev libgtest-dev
  download_alone libgomp1
  unpack_download "$arm_root"
  touch "$arm_root/complete"
}

test_arm() {
  have aarch64-linux-gnu-g++ || install_packages g++-aarch64-linux-gnu
  have qemu-aarch64 || install_packages qemu-user
  provide_arm_libraries
  local -x ARM_ROOT=$arm_root CMAKE_TOOLCHAIN_FILE=$PWD/tests/setup/arm/toolchain.cmake
  provide_kokkos openmp '' aarch64-linux-gnu-g++
  # shellcheck disable=SC2154 # provide_kokkos sets it
  configure_in build/arm -S tests/setup/arm "-DKokkos_ROOT=$kokkos_prefix" -DLATKO_CPU_ARCH=armv8-a \
    '-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG' '-DLATKO_KERNELS=Su3Whole|Su3TwoRows|Su2Whole'
  cmake --build build/arm
  ctest --test-dir build/arm --no-tests=error --output-on-failure
}
