#!/usr/bin/env bash
# Records the digests in input files anew, each only if its run holds the input's limits.
#
#   tests/reference/record_digests.sh [INPUT.toml]... [-- COMMAND...]
#
# The inputs default to all of inputs/ but the benchmarks, and the command to build/bin/brisant.
# A command may begin with a launcher: -- mpirun -n 4 build/bin/brisant
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
inputs=()
while (($# > 0)) && [[ $1 != -- ]]; do
  inputs+=("$1")
  shift
done
brisant=("${@:2}")
((${#brisant[@]} > 0)) || brisant=("$root/build/bin/brisant")
if ((${#inputs[@]} == 0)); then
  for input in "$root"/inputs/*.toml; do
    [[ $input == *benchmark.toml ]] || inputs+=("$input")
  done
fi

output=$(mktemp -d "$PWD/.record_digests.XXXXXX")
draft=
trap 'rm -rf "$output" "$draft"' EXIT

status=0
for input in "${inputs[@]}"; do
  if ! grep -q '^\[reference\]' "$input"; then
    echo "$input: not recorded, because it has no [reference] section" >&2
    status=1
    continue
  fi
  # Beside the input, so that its relative paths hold.
  draft=$(mktemp "$input.XXXXXX")
  sed '/^digest *=/d' "$input" >"$draft"
  # The kind of memory changes no bit, and not every machine allows unified memory.
  if log=$("${brisant[@]}" run "$draft" --output "$output" --overwrite --quiet \
    --set memory.fields=device --set output.final=false); then
    line="digest = \"$(awk '$1 == "digest" { print $2 }' <<<"$log")\""
    sed "/^\[reference\]/a $line" "$draft" >"$input"
    echo "$input: $line"
  else
    printf '%s\n' "$log" "$input: not recorded, because its run failed" >&2
    status=1
  fi
  rm "$draft"
done
exit $status
