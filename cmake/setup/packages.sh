# shellcheck shell=bash
# Finds out which of latko's dependencies are missing, and installs them with apt.

say() { printf 'latko: %s\n' "$*" >&2; }
fail() {
  say "$*"
  exit 2
}
have() { command -v "$1" >/dev/null 2>&1; }

# Looks where the compiler and CMake look, so that cluster modules and conda prefixes count.
have_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -f $prefix/include/$1 ]] && return 0
  done
  "${CXX:-g++}" -E -x c++ - <<<"#if !__has_include(<$1>)
#error
#endif" >/dev/null 2>&1
}

can_install() {
  have apt-get && { [[ $EUID -eq 0 ]] || { have sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; }; }; }
}

install_packages() {
  (($#)) || return 0
  can_install || fail "some dependencies are missing, and installing them needs apt and root.
On Debian or Ubuntu, run this as root and try again:

    apt-get install $*

Elsewhere, install the same libraries and list their prefixes in CMAKE_PREFIX_PATH."
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")
  say "installing $*"
  # An unreachable third-party source must not stop the installation.
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be refreshed"
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Prints the packages that back end $1 lacks for action $2, one a line.
missing_packages() {
  have "${CXX:-g++}" || echo g++
  have cmake || echo cmake
  have ninja || have make || echo ninja-build
  have patch || echo patch
  have mpicc || [[ -n ${MPI_HOME:-}${CRAY_MPICH_DIR:-} ]] || printf '%s\n' libopenmpi-dev openmpi-bin
  # Serial HDF5 suits any MPI, and brings none. Cray's C compiler supplies HDF5 by itself.
  have h5pcc || have h5cc || have_header hdf5.h || have_header hdf5/serial/hdf5.h ||
    CXX=${CC:-cc} have_header hdf5.h || [[ -n ${HDF5_ROOT:-} ]] || echo libhdf5-dev
  have_header zlib.h || echo zlib1g-dev
  have_header CLI/CLI.hpp || echo libcli11-dev
  have_header eigen3/Eigen/Core || have_header Eigen/Core || echo libeigen3-dev
  have_header fmt/format.h || echo libfmt-dev
  have_header nlohmann/json.hpp || echo nlohmann-json3-dev
  have_header Random123/philox.h || echo librandom123-dev
  have_header toml++/toml.h || echo libtomlplusplus-dev
  if [[ $2 == test ]]; then
    have_header gtest/gtest.h || echo libgtest-dev
    have gfortran || [[ -n ${FC:-} ]] || echo gfortran
    have pkg-config || echo pkgconf
  fi
  if [[ $1 == hip ]]; then
    have hipcc || printf '%s\n' hipcc libamdhip64-dev rocm-device-libs
  fi
}

# Puts nvcc on the PATH if the CUDA toolkit is in one of its usual places.
find_nvcc() {
  local root
  have nvcc && return 0
  for root in "${CUDA_ROOT:-}" "${CUDA_HOME:-}" /usr/local/cuda; do
    if [[ -n $root && -x $root/bin/nvcc ]]; then
      export PATH=$root/bin:$PATH
      return 0
    fi
  done
  return 1
}
