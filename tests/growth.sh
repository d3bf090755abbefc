#!/usr/bin/env bash
# Usage, in a build folder: SOURCE/tests/growth.sh
# Prints the processor time and the peak memory of the command on one thread, at a usual size of each input and
# at ten times that, as the rows of a table. It needs GNU time.
set -euo pipefail
program=$(realpath "${SST_COMMAND:-tools/stitchstage}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# measure SIZE COMMAND ARGUMENT...: the inputs are all in.raw, which holds one frame of that size.
measure() {
    head -c $((${1/x/*} * 3 / 2)) /dev/urandom >in.raw
    env time -o spent -f '%U %S %M' "$program" "${@:2}" --in-size "$1" --in-format nv12 -o - --container raw \
        --device cpu --threads 1 --quiet >/dev/null
    awk '{ printf " %.2f s, %.0f MB |", $1 + $2, $3 / 1024 }' spent
}

# rows HEADER COUNT FORMAT: the format is given the row's number.
rows() {
    awk -v count="$2" -v format="$3" 'BEGIN { for (i = 0; i < count; i++) printf format "\n", i }' |
        cat <(echo "$1") -
}

nothing() { measure "$1" crop in.raw; }
frame() { measure "$1" warp in.raw --pitch 20; }
views() {
    local list=() view
    for ((view = 0; view < $1; view++)); do list+=(--view "$((view * 30)),20,60"); done
    measure 3840x1920 views in.raw "${list[@]}" --size 640x640
}
cameras() {
    local inputs
    mapfile -t inputs < <(yes in.raw | head -n "$1")
    measure 1280x720 stitch "${inputs[@]}" --rig row:fov=15 --no-calibrate
}
project() {
    { printf 'i w1920 h1080 v100 y%d\n' -37 37 && cat; } >rig.pto
    measure 1920x1080 stitch in.raw in.raw --rig rig.pto --size 2048x0
}
corners() {
    awk -v count="$1" 'BEGIN { printf "k i0 t0 p\""
        for (i = 0; i < count; i++) printf "%f %f ", 1700 + 200 * cos(6.283 * i / count), 540 + 200 * sin(6.283 * i / count)
        print "\"" }' | project
}
control_points() { rows '' "$1" 'c n0 N1 x%d y1234.5678 X1234.5678 Y1234.5678 t0' | project; }
cube() {
    rows "LUT_3D_SIZE $1" $(($1 ** 3)) '0.123456 0.654321 0.%06d' >look.cube
    measure 64x32 scale in.raw --lut look.cube
}
keyframes() {
    rows time,yaw,pitch,roll "$1" '%d,12.345,1.234,-0.123' >path.csv
    measure 64x32 warp in.raw --keyframes path.csv
}

while read -r job usual tenfold label; do
    printf '| %s | %s |' "$label" "$usual"
    "$job" "$usual" </dev/null
    printf ' %s |' "$tenfold"
    "$job" "$tenfold" </dev/null
    echo
done <<'JOBS'
nothing 64x32 64x320 Starting the command: a tiny crop
frame 3840x1920 12144x6072 Pixels of a warp
views 12 120 Views of 640x640
cameras 3 30 Cameras of 1280x720
corners 100 1000 Corners of a mask
control_points 20000 200000 Control points in a project
cube 65 140 Nodes a side of a cube
keyframes 108000 1080000 Rows of keyframes
JOBS
