#!/usr/bin/env bash
# Usage: bench/elements.sh HEVC.mp4 [ROUNDS [WORD]]
# Times `nvh265dec ! element ! fakesink` beside the decoder alone, for the cases that hold WORD. The clock starts
# after the first frame, and the best of ROUNDS (3) counts. GST_PLUGIN_PATH must lead to the plugin.
set -euo pipefail
export LC_ALL=C
clip=${1:?name an HEVC clip in MP4} rounds=${2:-3} word=${3:-}
cube=$(mktemp)
trap 'rm -f "$cube"' EXIT
awk 'BEGIN { print "LUT_3D_SIZE 33"
             for (i = 0; i < 33 ^ 3; i++) print sqrt(i % 33 / 32), int(i / 33) % 33 / 32, (int(i / 1089) / 32) ^ 2 }' >"$cube"

cases=(
    "identity"
    "panocrop x=7001 width=1920 height=1080"
    "panocrop x=1237"
    "panoscale width=3840"
    "panolut lut=$cube"
    "panowarp yaw=190 fov=90 width=1920 height=1080"
    "panowarp yaw=30 pitch=20 roll=10"
    "panoviews grid=4x3 width=640 height=640"
    "panostitch rig=dual-fisheye:fov=195"
    "tee name=t ! queue ! m.sink t. ! queue ! panoviews grid=4x3 width=640 height=640 ! m.view_0 panomap name=m"
)

# Prints the seconds that a case takes, and fails unless its frames stayed on the GPU.
seconds() {
    local words log
    read -ra words <<<"$1"
    log=$(gst-launch-1.0 -v filesrc location="$clip" ! qtdemux ! h265parse ! nvh265dec ! "${words[@]}" \
        ! 'video/x-raw(memory:CUDAMemory)' ! fakesink sync=false) || return
    [[ $1 == identity || $log == *"active-device = cuda"* ]] || { echo "$1 did not use the GPU" >&2 && return 1; }
    awk -F'[ :]' '/^Execution ended after/ { print $4 * 3600 + $5 * 60 + $6 }' <<<"$log"
}

frames=$(ffprobe -v error -select_streams v:0 -show_entries stream=nb_frames -of csv=p=0 "$clip")
for ((round = 0; round < rounds; round++)); do
    for case in "${cases[@]}"; do
        [[ $case == identity || $case == *"$word"* ]] || continue
        took=$(seconds "$case")
        printf '%s\t%s\n' "$took" "${case/$cube/33.cube}"
    done
done | awk -F'\t' -v frames="${frames%%,*}" '
    !($2 in best) { order[++count] = $2; best[$2] = $1 }
    $1 < best[$2] { best[$2] = $1 }
    END { for (i = 1; i <= count; i++)
              printf "%7.1f frames/s %6.1f%%  %s\n", (frames - 1) / best[order[i]],
                     100 * best["identity"] / best[order[i]], order[i] }'
