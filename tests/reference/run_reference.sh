#!/usr/bin/env bash
# Runs the `brisant run` command in the arguments, and passes only if a digest was checked and held.
# Exits with 77, which CTest reports as skipped, if the command asks for a GPU and there is none.
set -uo pipefail

log=$("$@" --overwrite --quiet --require-reference 2>&1)
status=$?
echo "$log"
if grep -q -- '--backend cuda, but .* has no GPU' <<<"$log"; then
  exit 77
fi
((status == 0)) || exit "$status"
if ! grep -q '^check digest holds' <<<"$log"; then
  echo "the input has no digest; tests/reference/record_digests.sh records one"
  exit 1
fi
