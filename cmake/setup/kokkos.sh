# shellcheck shell=bash
# Builds Kokkos and Kokkos Kernels for one back end into a cache that later builds reuse.

setup_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${LATKO_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/latko}

# Runs a command with its output in the log $1, whose end is shown on failure.
logged() {
  local log=$1
  shift
  "$@" >>"$log" 2>&1 && return 0
  tail -n 30 "$log" >&2
  say "'$*' failed; the whole output is in $log"
  exit 1
}

# Usage: set_build_jobs [JOBS]. Sets how CMake builds: with Ninja if it is there, and with that many compilers.
set_build_jobs() {
  local jobs=${1:-${CMAKE_BUILD_PARALLEL_LEVEL:-}}
  if [[ -z $jobs ]]; then
    # A compiler may take 2 GB.
    jobs=$(awk -v cores="$(env -u OMP_NUM_THREADS nproc)" \
      '/^MemTotal/ { n = int($2 / 2e6); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo)
  fi
  export CMAKE_BUILD_PARALLEL_LEVEL=$jobs
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
}

# The distribution's binary Kokkos is Serial only, so take its Trilinos source package. A private
# list made from the machine's own mirror leaves the system's apt configuration alone and needs
# no root. apt checks the tarball against the signed index.
fetch_kokkos_source() {
  local target=$cache/source work=$cache/download codename
  [[ -d $target ]] && return 0
  have apt-get || fail "Kokkos is needed, and without apt it cannot be fetched.
Pass --kokkos PREFIX for an installed one, or --kokkos-source FOLDER to build one."
  say "fetching the Kokkos source from the distribution's Trilinos package (170 MB, once)"
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,cache,parts,source}
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
    awk -v release="$codename" '$2 == release && $3 ~ /^(main|universe)$/ { print "deb-src", $0 }' |
    sort -u >"$work/sources.list"
  local apt=(apt-get "-oDir::Etc::SourceList=$work/sources.list" "-oDir::Etc::SourceParts=$work/parts"
    "-oDir::State::Lists=$work/lists" "-oDir::Cache=$work/cache" -oAcquire::Retries=3)
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" source --download-only trilinos) >"$work/log" 2>&1 ||
    fail "apt could not fetch the Trilinos source package (see $work/log).
Pass --kokkos PREFIX for an installed Kokkos, or --kokkos-source FOLDER to build one."
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work/source" --strip-components=2 --wildcards \
    --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels'
  mv "$work/source" "$target"
  rm -rf "$work"
}

# Two builds may start at once and share the cache.
lock_cache() {
  mkdir -p "$cache"
  exec 9>"$cache/lock"
  if have flock; then flock 9; fi
}

unlock_cache() { exec 9>&-; }

# Usage: provide_kokkos_source [FOLDER]. Sets kokkos_source, by default to the distribution's.
provide_kokkos_source() {
  kokkos_source=${1:-$cache/source/kokkos}
  if [[ -z ${1:-} && ! -d $kokkos_source ]]; then
    lock_cache
    fetch_kokkos_source
    unlock_cache
  fi
  [[ -f $kokkos_source/core/src/Kokkos_Core.hpp ]] || fail "$kokkos_source is not a Kokkos source folder"
}

needs_patch() {
  grep -q 'Kokkos_VERSION_MINOR 4)' "$1/CMakeLists.txt" && grep -q 'Kokkos_VERSION_MAJOR 3)' "$1/CMakeLists.txt"
}

# Prints the text that names the architectures of the Kokkos source $1, as it will be built.
source_architectures() {
  cat "$1/cmake/kokkos_arch.cmake"
  if needs_patch "$1"; then cat "$setup_folder/kokkos-3.4.patch"; fi
}

# Usage: provide_kokkos BACKEND GPU_ARCH COMPILER [SOURCE]. Sets kokkos_prefix.
# Kokkos Kernels is built too if a folder kokkos-kernels lies beside SOURCE.
provide_kokkos() {
  local backend=$1 gpu_arch=$2 compiler=$3 source=${4:-$cache/source/kokkos}
  local patch=$setup_folder/kokkos-3.4.patch options versions key
  versions=$(HCC_AMDGPU_TARGET=gfx906 "$compiler" --version 2>/dev/null)
  case $backend in
    openmp) options=(-DKokkos_ENABLE_OPENMP=ON) ;;
    hip) options=(-DKokkos_ENABLE_HIP=ON "-DKokkos_ARCH_$gpu_arch=ON") ;;
    cuda)
      options=(-DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON "-DKokkos_ARCH_$gpu_arch=ON")
      versions+=$(nvcc --version && cat "$patch")
      ;;
  esac
  key=$(printf '%s\n' "$source" "$versions" "${options[@]}" | cksum | cut -d ' ' -f 1)
  kokkos_prefix=$cache/kokkos-$backend-$key
  [[ -f $kokkos_prefix/complete ]] && return 0

  provide_kokkos_source "${4:-}"
  lock_cache
  if [[ ! -f $kokkos_prefix/complete ]]; then
    say "building Kokkos for $backend into $kokkos_prefix (once)"
    local work=$kokkos_prefix.build log=$kokkos_prefix.log standard=17
    rm -rf "$work" "$kokkos_prefix" "$log"
    mkdir -p "$work"
    cp -R "$source/." "$work/kokkos"
    chmod -R u+w "$work"
    if needs_patch "$source"; then logged "$log" patch -p1 -d "$work/kokkos" -i "$patch"; fi
    if grep -q 'Kokkos_VERSION_MAJOR 5)' "$source/CMakeLists.txt"; then standard=20; fi
    local common=(-DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_COMPILER=$compiler" "-DCMAKE_CXX_STANDARD=$standard"
      -DCMAKE_CXX_EXTENSIONS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_POLICY_VERSION_MINIMUM=3.10
      "-DCMAKE_INSTALL_PREFIX=$kokkos_prefix" "-DCMAKE_PREFIX_PATH=$kokkos_prefix")
    logged "$log" cmake -S "$work/kokkos" -B "$work/core" "${common[@]}" "${options[@]}"
    logged "$log" cmake --build "$work/core" --target install
    if [[ -d $source/../kokkos-kernels ]]; then
      logged "$log" cmake -S "$source/../kokkos-kernels" -B "$work/kernels" "${common[@]}" \
        -DKokkosKernels_ADD_DEFAULT_ETI=OFF -DKokkosKernels_ENABLE_TPL_CUBLAS=OFF \
        -DKokkosKernels_ENABLE_TPL_CUSPARSE=OFF -DKokkosKernels_ENABLE_TPL_CUSOLVER=OFF
      logged "$log" cmake --build "$work/kernels" --target install
    fi
    rm -rf "$work" "$log"
    touch "$kokkos_prefix/complete"
  fi
  unlock_cache
}
