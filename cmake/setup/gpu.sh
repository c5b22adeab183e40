# shellcheck shell=bash
# Chooses Kokkos's name for the GPU, and refuses one that Kokkos or the toolkit cannot build for.
# A target is the compiler's name for a GPU, such as sm_90 or gfx90a.

# Prints the target for Kokkos's name $1.
gpu_target() {
  case $1 in
    AMD_GFX* | VEGA* | NAVI*) sed -E 's/^[A-Z_]+([0-9A-F]+).*/gfx\L\1/' <<<"$1" ;;
    *) echo "sm_${1##*[A-Z]}" ;;
  esac
}

# Prints Kokkos's names for GPUs of back end $1 that its input holds, the oldest NVIDIA card first.
gpu_names() {
  local pattern='(KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)[0-9]+'
  if [[ $1 == hip ]]; then pattern='(AMD_GFX|VEGA|NAVI)[0-9][0-9A-F]+(_APU)?'; fi
  { grep -owE "(KOKKOS_ARCH_)?$pattern" || true; } | sed -E 's/^KOKKOS_ARCH_//; s/[0-9]/ &/' |
    LC_ALL=C sort -k 2,2n -k 1 | uniq | tr -d ' '
}

# Prints the target of this machine's first card for back end $1, or nothing if there is none.
card_target() {
  if [[ $1 == hip ]]; then
    { rocm_agent_enumerator 2>/dev/null || true; } | awk '/^gfx/ && $0 != "gfx000" && !found++'
    return
  fi
  local answer
  answer=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true)
  if [[ $answer =~ ^([0-9]+)\.([0-9]) ]]; then
    echo "sm_${BASH_REMATCH[1]}${BASH_REMATCH[2]}"
  elif [[ $(nvidia-smi -L 2>/dev/null || true) == GPU* ]]; then
    echo unknown
  fi
}

# Whether code for target $1 runs on the card $2. NVIDIA's also runs on later cards of its generation.
runs_on() {
  [[ $1 == "$2" ]] || { [[ $1 == sm_* && ${1%?} == "${2%?}" ]] && ((${1: -1} < ${2: -1})); }
}

toolkit_knows() {
  case $1 in
    sm_*) grep -qx "$1" <<<"$(nvcc --list-gpu-code)" ;;
    *) HCC_AMDGPU_TARGET=$1 hipcc "--offload-arch=$1" -nogpuinc -nogpulib -x hip -fsyntax-only /dev/null &>/dev/null ;;
  esac
}

require_toolkit() {
  local target
  target=$(gpu_target "$1")
  toolkit_knows "$target" && return 0
  [[ $target == sm_* ]] ||
    fail "$(command -v hipcc) cannot build for $1 ($target). Put the hipcc of a ROCm that can first on the PATH."
  fail "$(command -v nvcc) cannot build for $1 ($target), only for $(nvcc --list-gpu-code | sort -V | xargs).
Put the nvcc of a CUDA toolkit that can first on the PATH."
}

# Usage: choose_gpu_arch BACKEND NAME SOURCE. Sets gpu_arch for building that Kokkos source: to NAME,
# or if that is empty, to the best name for this machine's card.
choose_gpu_arch() {
  local names name card=$2 fitting=()
  mapfile -t names < <(source_architectures "$3" | gpu_names "$1")
  if [[ -n $2 ]]; then
    if [[ " ${names[*]} " == *" $2 "* ]]; then fitting=("$2"); fi
  else
    card=$(card_target "$1")
    [[ $card != unknown ]] || fail "this nvidia-smi does not tell the card's compute capability. Name the card with --gpu-arch."
    if [[ -z $card && $1 == hip ]]; then card=gfx906; fi
    card=${card:-sm_90}
    # The closest comes first. Code for an APU alone is never chosen unasked.
    for name in "${names[@]}"; do
      if [[ $name != *_APU ]] && runs_on "$(gpu_target "$name")" "$card"; then fitting=("$name" "${fitting[@]}"); fi
    done
  fi
  ((${#fitting[@]})) || fail "the Kokkos in $3 cannot build for $card. It knows ${names[*]}.
Pass a Kokkos that knows the card, with --kokkos-source FOLDER or --kokkos PREFIX, or one of those names with --gpu-arch."
  for gpu_arch in "${fitting[@]}"; do
    if toolkit_knows "$(gpu_target "$gpu_arch")"; then return 0; fi
  done
  require_toolkit "${fitting[0]}"
}

# Usage: take_gpu_arch BACKEND NAME FOLDER ACTION. Sets gpu_arch to that of the installed Kokkos whose
# package is in FOLDER. Its code must run on the card NAME, or if that is empty, on this machine's.
take_gpu_arch() {
  local built card
  built=$({ grep -his '^set *(Kokkos_ARCH ' "$3"/KokkosConfig*.cmake || true; } | gpu_names "$1" | tail -n 1)
  # CMake refuses a Kokkos for another back end.
  gpu_arch=${built:-$2}
  [[ -n $built ]] || return 0
  require_toolkit "$built"
  if [[ -n $2 ]]; then card=$(gpu_target "$2"); else card=$(card_target "$1"); fi
  if [[ -z $card || $card == unknown ]] || runs_on "$(gpu_target "$built")" "$card"; then return 0; fi
  local fault="the Kokkos in $3 is for $built, whose code does not run on ${2:-"this machine's card"} ($card)"
  # A login node may have another card than the compute nodes.
  if [[ -z $2 && $4 != run && $4 != test ]]; then say "$fault" && return 0; fi
  fail "$fault.
Pass a Kokkos for that card with --kokkos PREFIX, or build one with --kokkos-source FOLDER."
}
