# shellcheck shell=bash
# Installs the Python package as a user would, from a wheel and from a git URL, and runs an example.

# Usage: run_installed ENVIRONMENT. It runs outside the checkout.
run_installed() {
  (cd "$1" && OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 env -u PYTHONPATH bin/python \
    "$OLDPWD/examples/python/first_steps.py" "$OLDPWD/data/su3_a.nersc") | tee "$1/output"
  grep -q '^pion: 0.98111569' "$1/output" || fail "the installed package gives another pion"
}

# The build's tools, NumPy and SciPy come from conda-forge, so pip needs no index.
test_wheel() (
  have micromamba || fail "the stage wheel needs micromamba"
  need_tool git
  # shellcheck disable=SC2154 # kokkos.sh sets the cache
  local tools=$cache/wheel-tools work name
  [[ -x $tools/bin/python ]] ||
    micromamba create -q -y -p "$tools" -c conda-forge python=3.12 pip nanobind=2.12 scikit-build-core numpy scipy
  Kokkos_ROOT=$(./quickstart kokkos)
  export Kokkos_ROOT PIP_NO_INDEX=1
  set_build_jobs ''
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  for name in wheel git; do "$tools/bin/python" -m venv --system-site-packages "$work/$name"; done

  "$tools/bin/python" -m pip wheel --no-build-isolation --no-deps --wheel-dir "$work" .
  "$work/wheel/bin/python" -m pip install "$work"/latko-*.whl
  run_installed "$work/wheel"
  "$work/git/bin/python" -m pip install --no-build-isolation "git+file://$PWD"
  run_installed "$work/git"
)
