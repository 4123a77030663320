#!/usr/bin/env bash
# tarball_test.sh BUILD_DIR packs the build, unpacks it elsewhere, and runs an input from there.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

"$CPACK_COMMAND" --config "$1/CPackConfig.cmake" -B "$scratch/packed"
prefix="$scratch/it's unpacked"
mkdir "$prefix"
tar -xzf "$scratch"/packed/brisant-*.tar.gz -C "$prefix" --strip-components=1

for folder in inputs jobscripts; do
  diff -r "$source_dir/$folder" "$prefix/share/brisant/$folder"
done
for script in "$source_dir"/jobscripts/*; do
  [[ ! -x $script || -x $prefix/share/brisant/jobscripts/${script##*/} ]] || fail "$script lost its execute bit"
done
libraries=$(ldd "$prefix/bin/brisant")
[[ $libraries != *"$1/"* && $libraries != *libcuda* ]] || fail "it needs the build tree or CUDA: $libraries"

cd "$scratch"
"$prefix/bin/brisant" run "$prefix/share/brisant/inputs/sod.toml" --backend cpu
[[ -s out/sod/final.vtkhdf ]] || fail "the run wrote no final state"
