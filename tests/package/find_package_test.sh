#!/usr/bin/env bash
# find_package_test.sh BUILD_DIR [CMAKE OPTION...] builds the example against an installation.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

"$CMAKE_COMMAND" --install "$1" --prefix "$scratch/installed"
prefix="$scratch/moved prefix"
mv "$scratch/installed" "$prefix"

[[ ! -e $prefix/include/brisant/bench ]] || fail "the benchmarks' headers were installed"
if grep -rF --include='*.cmake' -e "$source_dir/" -e "$1/" "$prefix"; then
  fail "the package names the source or build tree"
fi
build_example -DCMAKE_PREFIX_PATH="$prefix" "${@:2}"
grep -qF "brisant_DIR:PATH=$prefix/" "$scratch/build/CMakeCache.txt" || fail "another installation was found"
