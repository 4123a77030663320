#!/usr/bin/env bash
# Two runs that are too large for the default tests:
#
#   tests/system/large_run.sh build/bin/brisant SCRATCH_FOLDER [cuda|cpu]
#
# 1. 646^3 cells on one rank, so that each dataset passes 2 GiB, are written and restarted.
# 2. 880^3 cells, so that the state passes 2^31 values, conserve mass and energy.
#
# They need 56 GB on the GPU, 12 GB on the host and 11 GB of disk. FILE_CELLS and MASS_CELLS change
# the two sizes.
set -euo pipefail

usage="usage: large_run.sh BRISANT SCRATCH_FOLDER [cuda|cpu]"
brisant=${1:?$usage}
mkdir -p "${2:?$usage}"
work=$(mktemp -d "$2/large_run.XXXXXX")
trap 'rm -rf "$work"' EXIT
backend=${3:-cuda}
file_cells=${FILE_CELLS:-646}
mass_cells=${MASS_CELLS:-880}

cat >"$work/vortex.toml" <<END
[initial]
problem = "taylor_green"
[output]
final = false
END

# run NAME CELLS STEPS [FLAG...]
run() {
  echo "== $1: $2^3 cells to step $3, at $SECONDS s"
  "$brisant" run "$work/vortex.toml" --backend "$backend" --output "$work/$1" --quiet \
    --set "mesh.cells=[$2, $2, $2]" --set "time.max_steps=$3" "${@:4}"
}

reported() { sed -n "s/^ *\"$2\": \"\{0,1\}\([^\",]*\).*/\1/p" "$work/$1/report.json" | head -n 1; }

# require WHAT COMMAND...
require() {
  if "${@:2}"; then
    echo "holds: $1"
  else
    printf 'FAILS: %s\nRESULT: FAIL\n' "$1"
    exit 1
  fi
}

is_true() { awk "BEGIN { exit !($1) }"; }

run unbroken "$file_cells" 3 --set checkpoint.every_steps=2
checkpoint=$work/unbroken/checkpoint_00000002.vtkhdf
dataset_bytes=$((8 * file_cells ** 3))
require "the checkpoint has five datasets of $dataset_bytes bytes" \
  test "$(stat -c %s "$checkpoint")" -gt $((5 * dataset_bytes))
bytes_per_cell=$(reported unbroken bytes_per_cell)
# Stepping takes two copies of 40 bytes a cell; a third would make it 120.
require "writing took no further copy of the state: $bytes_per_cell bytes a cell" is_true "$bytes_per_cell < 100"

run restarted "$file_cells" 3 --restart "$checkpoint"
require "the restart took one step" test "$(reported restarted timed_steps)" = 1
require "the restart has the unbroken digest" test "$(reported restarted digest)" = "$(reported unbroken digest)"
rm "$checkpoint"

run mass "$mass_cells" 10
cat "$work/mass/history.csv"
IFS=, read -r _ _ _ mass_0 _ _ _ energy_0 _ densest_0 _ < <(sed -n 2p "$work/mass/history.csv")
IFS=, read -r step _ _ mass _ _ _ energy _ densest _ < <(tail -n 1 "$work/mass/history.csv")
require "the gas moved for 10 steps" is_true "$step == 10 && $densest != $densest_0"
require "no cell was floored" test "$(reported mass floored_cells)" = 0
# The totals are exact sums, and a step rounds a cell's value about six times by 2^-53.
require "mass is conserved: $mass_0, then $mass" is_true "($mass / $mass_0 - 1) ^ 2 < 1e-14 ^ 2"
require "energy is conserved: $energy_0, then $energy" is_true "($energy / $energy_0 - 1) ^ 2 < 1e-14 ^ 2"
echo "RESULT: PASS"
