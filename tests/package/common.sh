# shellcheck shell=bash
# Sourced by the package tests. CTest sets CMAKE_COMMAND, CPACK_COMMAND and MPIEXEC.
set -euo pipefail

source_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# check_example PROGRAM BACKEND. The second difference of x^3 is 6x, and its sum to N is 3N(N + 1).
check_example() {
  local ranks output
  for ranks in 1 3; do
    output=$("$MPIEXEC" -n "$ranks" "$@")
    [[ $output == "sum 300030000, peak 60000 at x = 10000" ]] || fail "on $ranks ranks it printed: $output"
  done
}

# build_example [CMAKE OPTION...] builds a copy of the example, away from the source tree, and runs it.
build_example() {
  cp -r "$source_dir/tests/package/example" "$scratch/example"
  "$CMAKE_COMMAND" -S "$scratch/example" -B "$scratch/build" "$@"
  "$CMAKE_COMMAND" --build "$scratch/build"
  check_example "$scratch/build/stencil" cpu
}
