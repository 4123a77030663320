#!/usr/bin/env bash
# An object compiled for AVX must define its one entry point and nothing else: the linker could give
# any inline function that it shares to code that runs on a processor without AVX.
set -euo pipefail
symbols=$(nm --defined-only --extern-only --demangle --print-file-name "$1" | grep -E 'sweep_avx.* [TW] ')
echo "$symbols"
[[ $(wc -l <<<"$symbols") == 2 && $(grep -c ' T brisant::sweepWithAvx' <<<"$symbols") == 2 ]]
