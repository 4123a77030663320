#!/usr/bin/env bash
# accept passes two healthy ranks, and names the one that a drill has broken.
#   accept_test.sh BACKEND PROGRAM LAUNCHER...
set -euo pipefail
backend=$1 program=$2 launcher=("${@:3}")
[[ $backend == cpu || $("$program" info) == *"PCI id"* ]] || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect STATUS PATTERN FLAG...: the output must match the pattern, and rank 0 must not be blamed.
expect() {
  local status=0 output
  output=$("${launcher[@]}" "$program" accept --backend "$backend" --small --duration 0.2 \
    --json "$scratch/accept.json" "${@:3}") || status=$?
  echo "$output"
  [[ $status == "$1" && $output =~ $2 && $output != *"fault: rank 0"* ]]
}

# A test machine is too busy to be even, so only the drill's own run judges speed.
expect 0 'RESULT: PASS' --allow-shared --margin 1
grep -q '"result": "PASS"' "$scratch/accept.json"
expect 1 'fault: rank 1 [^:]*(:[^ ]*)? computed wrong bits.*RESULT: FAIL' --allow-shared --margin 1 --drill-flip 1
grep -q '"kind": "wrong_bits"' "$scratch/accept.json"
expect 1 'fault: rank 1 [^ ]* .*is slow' --allow-shared --margin 0.5 --drill-slow 1 --duration 2
expect 1 'expect-gpus is 999' --allow-shared --margin 1 --expect-gpus 999
