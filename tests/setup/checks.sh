# shellcheck shell=bash
# What the tests of the set-up share. Each works in a folder of its own, with mocks of other machines' tools.
set -euo pipefail

# shellcheck disable=SC2034 # the tests use it
source=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Usage: mock PATH BODY
mock() {
  mkdir -p "$(dirname "$1")"
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# Usage: expect passes|fails PATTERN COMMAND... The pattern must match the output, taken as one line.
expect() {
  local outcome=passes output
  output=$("${@:3}" 2>&1) || outcome=fails
  [[ $outcome == "$1" && $(tr -s ' \n' ' ' <<<"$output") =~ $2 ]] && return 0
  printf "line %s: expected that '%s' %s with '%s', but it %s with:\n%s\n" \
    "${BASH_LINENO[-2]}" "${*:3}" "$1" "$2" "$outcome" "$output" >&2
  exit 1
}
