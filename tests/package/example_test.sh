#!/usr/bin/env bash
# example_test.sh PROGRAM BACKEND runs the example as the project's own build compiled it.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

if ! "$@" >"$scratch/output" 2>&1; then
  grep "no GPU can be used" "$scratch/output" && exit 77
  fail "$(<"$scratch/output")"
fi
check_example "$@"
