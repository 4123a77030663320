#!/usr/bin/env bash
# fetch_content_test.sh [CMAKE OPTION...] builds the example with Brisant fetched from a git URL.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# A repository of the files as they are now: the source tree may have edits, or no history.
repository=$scratch/brisant
mkdir "$repository"
cp -r "$source_dir"/{CMakeLists.txt,runtime,miniapp,tests} "$repository"
git -C "$repository" init --quiet --initial-branch=main
git -C "$repository" add .
git -C "$repository" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
  commit --quiet --message "The source tree"

build_example -DSTENCIL_BRISANT_URL="file://$repository" "$@"
built=$(find "$scratch/build/_deps/brisant-build" -name '*.a' -printf '%f\n')
[[ $built == libbrisant_runtime.a ]] || fail "more than the runtime was built: $built"
if grep -E '^(HDF5|GTest)_' "$scratch/build/CMakeCache.txt"; then
  fail "the runtime asked for a dependency of the program or its tests"
fi
