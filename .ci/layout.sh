# shellcheck shell=bash
# Checks the layout that docs/architecture.md describes.

# Each includes only from those before it.
folders=(core comms io operators solvers ensemble hmc bindings python perf cli)
core_rooms=(report runtime device profiler lattice block)

# The room of each header that lies directly in include/latko/core.
declare -A headers_of_room=(
  [report]='config error' [runtime]='communicator profile runtime' [device]='execution_space launch precision tuning'
  [profiler]='profiler' [block]='block_layout block_matrix'
  [lattice]='field field_array field_views gauge_field geometry random site_algebra vector_ops')

check_folder_order() {
  local rest=("${folders[@]}") folder later
  for folder in "${folders[@]}"; do
    rest=("${rest[@]:1}")
    for later in "${rest[@]}"; do
      if grep -rn "#include <latko/$later/" "$folder"; then fail "$folder may not include from $later"; fi
    done
  done
}

check_room_order() {
  local top=core/include/latko/core rest=("${core_rooms[@]}") room later name files
  for name in "$top"/*.hpp; do
    [[ " ${headers_of_room[*]} " == *" $(basename "$name" .hpp) "* ]] || fail "give $name a room in .ci/layout.sh"
  done
  for room in "${core_rooms[@]}"; do
    rest=("${rest[@]:1}")
    mapfile -t files < <(find core -type f -path "*/$room/*")
    for name in ${headers_of_room[$room]}; do files+=("$top/$name".hpp*); done
    for later in "${rest[@]}"; do
      if grep -nE "#include (.*[\"/]$later/|<latko/core/(${headers_of_room[$later]// /|})\.hpp)" "${files[@]}"; then
        fail "the room $room of core may not include from $later"
      fi
    done
  done
}

# Names of CUDA, HIP and their profilers, their intrinsics, and the macros that tell them apart.
vendor_words='\b(cuda|hip|nvtx|roctx|cu)[A-Z]|__CUDA|__HIP|__NVCC|CUDART_|HIP_VERSION|<(hip|nvtx3)/|<cuda'
vendor_words+='|Kokkos::(Experimental::)?(Cuda|HIP)|KOKKOS_ENABLE_(CUDA|HIP)|LATKO_(BACKEND_)?(CUDA|HIP)|<<<'
vendor_words+='|__(shfl|ballot|sync|threadfence|ld[gc]|popc|ffs|byte_perm|lane_id|builtin_amdgcn)'
vendor_words+='|__(host|device|global|shared|constant|launch_bounds|asm)__|\b(thread|block|grid)(Idx|Dim)\b'
vendor_words+='|\basm\b|address_space'

# Comments may name them anywhere.
check_vendor_code() {
  if sources | grep -vE '^core/(.*/)?device/' | xargs grep -HnE "$vendor_words" |
    grep -vE '^[^:]*:[0-9]+: *(//|/?\* )'; then
    fail "code for one vendor belongs in the room device of core"
  fi
}

check_folder_sizes() {
  find "${folders[@]}" tests examples -type f -printf '%h\n' | sort | uniq -c |
    awk '$1 > 20 { print $2 " has " $1 " files"; crowded = 1 } END { exit crowded }' ||
    fail "split a folder of more than 20 files by topic"
}
