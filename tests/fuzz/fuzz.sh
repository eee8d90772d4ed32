#!/usr/bin/env bash
# fuzz.sh SECONDS [TARGET...]: builds the libFuzzer targets with clang and runs each for that long.
# What they find, and any input that fails, stays in build-fuzz/TARGET.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/../.."
top=$PWD seconds=${1:?usage: fuzz.sh SECONDS [TARGET...]}
shift
[ $# -gt 0 ] || set -- tests/fuzz/seeds/*

cmake -B build-fuzz -DCMAKE_C_COMPILER=clang -DFABRICMAP_MPI=OFF -DFABRICMAP_TESTS=ON -DFABRICMAP_SANITIZE=ON \
    -DFABRICMAP_FUZZ=ON >/dev/null
for target in "${@##*/}"; do
    cmake --build build-fuzz --target "fuzz_$target" >/dev/null
    mkdir -p "build-fuzz/$target/corpus"
    if ! (cd "build-fuzz/$target" && "../tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=8192 \
        -timeout=60 corpus "$top/tests/fuzz/seeds/$target" 2>log); then
        tail -n 40 "build-fuzz/$target/log"
        exit 1
    fi
    echo "$target: $(tail -n 1 "build-fuzz/$target/log")"
done
