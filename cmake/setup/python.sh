# shellcheck shell=bash
# Provides what the Python package needs: an interpreter with its modules, and nanobind.

# Usage: missing_modules PYTHON MODULE... Prints those that it lacks, and "dev" for Python.h.
missing_modules() {
  "$1" - "${@:2}" 2>/dev/null <<'END' || printf '%s\n' dev "${@:2}"
import importlib.util, os, sys, sysconfig
if sys.version_info < (3, 10) or not os.path.exists(sysconfig.get_path("include") + "/Python.h"):
    print("dev")
for name in sys.argv[1:]:
    if importlib.util.find_spec(name) is None:
        print(name)
END
}

# Usage: provide_python ACTION. Sets python: $PYTHON, or else python3 if it has all that is needed or
# belongs to an active environment, or else the distribution's.
provide_python() {
  local modules=(numpy scipy) missing
  if [[ $1 == test ]]; then modules+=(mpi4py matplotlib pytest); fi
  python=${PYTHON:-python3}
  mapfile -t missing < <(missing_modules "$python" "${modules[@]}")
  if ((${#missing[@]})); then
    if [[ -n ${PYTHON:-}${VIRTUAL_ENV:-}${CONDA_PREFIX:-} ]]; then
      [[ ${missing[0]} != dev ]] || fail "'$python' is not Python 3.10 or later with its headers; set PYTHON to one that is"
      fail "'$python' lacks some modules. Install them, set PYTHON to another, or give --no-python:

    $python -m pip install ${missing[*]}"
    fi
    python=/usr/bin/python3
    mapfile -t missing < <(missing_modules "$python" mpi4py "${modules[@]}")
    install_packages "${missing[@]/#/python3-}"
  fi
  python=$("$python" -c 'import sys; print(sys.executable)')
}

# Sets nanobind_dir. Unless Python has a recent one, it goes to the cache, as Debian 12 has none.
# shellcheck disable=SC2154,SC2034 # kokkos.sh sets the cache, and the caller reads the result
provide_nanobind() {
  local version=2.12 prefix own
  prefix=$cache/nanobind-$version
  own=$("$python" -m nanobind --version 2>/dev/null || true)
  if [[ $own == 2.* ]] && printf '%s\n' "$version" "$own" | sort -C -V; then
    nanobind_dir=$("$python" -m nanobind --cmake_dir)
    return
  fi
  lock_cache
  if [[ ! -f $prefix/complete ]]; then
    say "fetching nanobind into $prefix (once)"
    rm -rf "$prefix" "$prefix.log"
    if have micromamba; then
      logged "$prefix.log" micromamba create -q -y --no-deps -p "$prefix" -c conda-forge "nanobind=$version"
    else
      "$python" -m pip --version >/dev/null 2>&1 || install_packages python3-pip
      logged "$prefix.log" "$python" -m pip install --target "$prefix" "nanobind==$version.*"
    fi
    rm "$prefix.log"
    touch "$prefix/complete"
  fi
  unlock_cache
  nanobind_dir=$(find "$prefix" -name nanobind-config.cmake -printf %h -quit)
}
