#!/usr/bin/env bash
# Runs the `brisant run` command in the arguments, and passes only if a digest was checked and held.
# Exits with 77, which CTest reports as skipped, if the command asks for a GPU and there is none.
set -uo pipefail

export OMPI_MCA_odls_base_sigkill_timeout=0 # or Open MPI 4 lingers after a skip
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
