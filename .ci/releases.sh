# shellcheck shell=bash
# Unpacks newer Kokkos releases from Debian unstable into the cache. Nothing is installed.

# Usage: provide_release 4|5. Sets release_root, which holds that Kokkos and the C and C++
# libraries that it was built against.
provide_release() {
  local packages=(libc6 libstdc++6 libgomp1 libgcc-s1)
  case $1 in
    4) packages+=(libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev) ;;
    5) packages+=(libkokkos-dev) ;;
  esac
  # shellcheck disable=SC2154 # kokkos.sh sets it
  release_root=$cache/kokkos-release-$1
  [[ -f $release_root/complete ]] && return 0
  is_amd64_debian || fail "newer Kokkos releases are fetched on x86-64 Debian only.
Elsewhere, run ./quickstart test --kokkos PREFIX with your own."
  say "fetching Kokkos $1 from Debian unstable into $release_root (once)"
  start_download "$release_root" unstable amd64
  # The names of the libraries' packages change with each release.
  mapfile -t -O "${#packages[@]}" packages < <(dependencies_of "${packages[@]}" | grep kokkos | grep -v -e '-dev$')
  download_alone "${packages[@]}"
  unpack_download "$release_root"
  relocate_release
  touch "$release_root/complete"
}

# Points the packages at their new place, and switches their deprecated code off.
relocate_release() {
  local configs=$release_root/usr/lib/x86_64-linux-gnu/cmake library
  sed -i '/^#define KOKKOS_ENABLE_DEPRECATED_CODE/d' "$release_root/usr/include/kokkos/KokkosCore_config.h"
  # But this class must keep the size that it has in the library.
  sed -i 's/^#ifdef KOKKOS_ENABLE_DEPRECATED_CODE.*/#if 1/' "$release_root/usr/include/kokkos/impl/Kokkos_InitializationSettings.hpp"
  # shellcheck disable=SC2016 # CMake expands it
  sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "$configs/Kokkos/KokkosTargets.cmake"
  # Release 5 names two libraries that have no code, and that Debian leaves out.
  for library in algorithms simd; do ar rc "$configs/../libkokkos$library.a"; done
  # Kokkos Kernels takes these from a package of the rest of Trilinos.
  for library in BLAS LAPACK; do
    mkdir -p "$configs/trilinos_external_packages/$library"
    printf '%s\n' "find_package($library REQUIRED)" "add_library($library::all_libs INTERFACE IMPORTED)" \
      "target_link_libraries($library::all_libs INTERFACE $library::$library)" \
      >"$configs/trilinos_external_packages/$library/${library}Config.cmake"
  done
}

# Usage: test_slow_build BUILD [TEST...]. It leaves out those tests, and the three that would take
# longest in a build that is hardly optimised.
test_slow_build() {
  local build=$1 IFS='|'
  local skipped=(library-3-ranks library-4-ranks program-reference "${@:2}")
  cmake --build "$build"
  ctest --test-dir "$build" -E "^(${skipped[*]})\$" --output-on-failure
}

# Usage: test_release 4|5. Programs start through the release's own loader and libraries.
test_release() {
  provide_release "$1"
  local libraries=$release_root/usr/lib/x86_64-linux-gnu backend=openmp
  if (($1 == 4)); then backend=serial; fi
  local link=-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$libraries
  local -x LDFLAGS=$link,--dynamic-linker=$libraries/ld-linux-x86-64.so.2
  ./quickstart build --kokkos "$release_root/usr" --build-dir "build/kokkos-$1" -DLATKO_WERROR=ON \
    -DLATKO_BUILD_TESTS=ON "-DLATKO_EXPECTED_BACKEND=$backend" -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG'
  test_slow_build "build/kokkos-$1"
}
