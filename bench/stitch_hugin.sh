#!/usr/bin/env bash
# Usage: bench/stitch_hugin.sh PROJECT.pto [ROUNDS]
# Stitches a project's pictures to a TIFF with the command and with nona and enblend, and prints the CPU
# seconds of each: user and system, on one thread, the least of ROUNDS (3). STITCHSTAGE names the command.
set -euo pipefail
export LC_ALL=C OMP_NUM_THREADS=1
project=${1:?name a Hugin project} rounds=${2:-3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Cubic is nona's default filter.
ours() {
    "${STITCHSTAGE:-stitchstage}" stitch --rig "$project" -o "$scratch/ours.tif" --device cpu --threads 1 \
        --filter cubic --quiet --overwrite
}

remap() {
    nona -m TIFF_m -z NONE -o "$scratch/layer" "$project"
}

blend() {
    enblend --wrap=horizontal --compression=none -o "$scratch/hugin.tif" "$scratch"/layer*.tif
}

least_seconds() {
    local round TIMEFORMAT='%U %S'
    for ((round = 0; round < rounds; round++)); do
        { time "$1" >"$scratch/log" 2>&1; } 2>&1 || { cat "$scratch/log" >&2 && return 1; }
    done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }'
}

ours=$(least_seconds ours)
nona=$(least_seconds remap)
enblend=$(least_seconds blend)
awk -v ours="$ours" -v nona="$nona" -v enblend="$enblend" 'BEGIN {
    printf "ours %.2f s | nona %.2f s + enblend %.2f s %.1fx\n", ours, nona, enblend, (nona + enblend) / ours }'
