# shellcheck shell=bash
# Unpacks newer Kokkos releases from Debian unstable into the cache. Nothing is installed.

# Usage: provide_release 4|5. Sets release_root, which holds that Kokkos and the C and C++
# libraries that it was built against.
provide_release() {
  local packages=(libc6 libstdc++6 libgomp1 libgcc-s1) mirror
  case $1 in
    4) packages+=(libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev) ;;
    5) packages+=(libkokkos-dev) ;;
  esac
  # shellcheck disable=SC2154 # kokkos.sh sets it
  release_root=$cache/kokkos-release-$1
  [[ -f $release_root/complete ]] && return 0
  [[ -f /etc/debian_version && $(uname -m) == x86_64 ]] || fail "newer Kokkos releases are fetched on x86-64 Debian only.
Elsewhere, run ./quickstart test --kokkos PREFIX with your own."
  say "fetching Kokkos $1 from Debian unstable into $release_root (once)"
  local work=$release_root.download log=$release_root.log
  rm -rf "$work" "$release_root" "$log"
  mkdir -p "$work"/{lists/partial,cache,parts} "$release_root"
  # shellcheck disable=SC2016 # apt expands these
  mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk -v release="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" '$1 == release { print $2; exit }')
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" >"$work/sources.list"
  local private=("-oDir::Etc::SourceList=$work/sources.list" "-oDir::Etc::SourceParts=$work/parts"
    "-oDir::State::Lists=$work/lists" "-oDir::Cache=$work/cache" -oDir::State::status=/dev/null
    -oAcquire::Retries=3)
  logged "$log" apt-get "${private[@]}" update
  # The names of the libraries' packages change with each release.
  mapfile -t -O "${#packages[@]}" packages < <(apt-cache "${private[@]}" depends "${packages[@]}" |
    awk '$1 == "Depends:" && $2 ~ /kokkos/ && $2 !~ /-dev$/ { print $2 }' | sort -u)
  (cd "$work" && logged "$log" apt-get "${private[@]}" download "${packages[@]}")
  local package
  for package in "$work"/*.deb; do dpkg -x "$package" "$release_root"; done
  relocate_release
  rm -rf "$work" "$log"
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
