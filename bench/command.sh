#!/usr/bin/env bash
# Times whole programs: an 8K file to a flat 1080p view, by the command and by ffmpeg's v360.
#
#     bench/command.sh clip PHOTO CLIP.mp4   make one group of pictures of 8K HEVC at 100 Mbit/s
#     bench/command.sh speed CLIP.mp4        frames a second, with the output discarded and with x264
#     bench/command.sh memory CLIP.mp4       memory in use during 10,000 frames
#
# STITCHSTAGE names the command. Our time is the whole process's; ffmpeg's start-up is taken off its own.
set -euo pipefail
export LC_ALL=C
stitchstage=${STITCHSTAGE:-stitchstage}
our_frames=${OUR_FRAMES:-2400} peer_frames=${PEER_FRAMES:-120}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
long=$scratch/long.mp4

ours=("$stitchstage" warp "$long" --quiet --overwrite --fov 100 --yaw 40 --pitch 10 --size 1920x1080)
v360=v360=e:flat:h_fov=100:v_fov=67.67:yaw=40:pitch=10:w=1920:h=1080

ff() {
    ffmpeg -nostdin -v error -y "$@"
}

count_frames() {
    ffprobe -v error -select_streams v:0 -show_entries stream=nb_frames -of default=nw=1:nk=1 "$1"
}

# repeat CLIP FRAMES: sets $frames to the length that it comes to.
repeat() {
    ff -stream_loop $((($2 - 1) / $(count_frames "$1"))) -i "$1" -map v -c copy "$long"
    frames=$(count_frames "$long")
}

seconds() {
    local start=$EPOCHREALTIME
    "$@" || return
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}

# peer_rate DECODER OUTPUT...: prints 0 if that decoder does not work here.
peer_rate() {
    local input=(-i "$long" -vf "$v360") one all
    [[ $1 == software ]] ||
        input=(-hwaccel cuda -hwaccel_output_format cuda -i "$long" -vf "hwdownload,format=nv12,$v360")
    if one=$(seconds ff "${input[@]}" -frames:v 1 "${@:2}") &&
        all=$(seconds ff "${input[@]}" -frames:v $((peer_frames + 1)) "${@:2}"); then
        awk "BEGIN { print $peer_frames / ($all - $one) }"
    else
        echo 0
    fi
}

# report LABEL OUR_SECONDS SOFTWARE_RATE NVDEC_RATE
report() {
    awk -v label="$1" -v frames="$frames" -v seconds="$2" -v software="$3" -v nvdec="$4" 'BEGIN {
        printf "%-14s stitchstage %.0f, ffmpeg %.0f (software decoding) and %.0f (NVDEC): %.1fx\n", label,
            frames / seconds, software, nvdec, frames / seconds / (software > nvdec ? software : nvdec) }'
}

speed() {
    local time x264=(-c:v libx264 -preset veryfast -crf 23 "$scratch/peer.mp4")
    repeat "$1" "$our_frames"
    time=$(seconds "${ours[@]}" -o /dev/null --container raw)
    report discarded "$time" "$(peer_rate software -f null -)" "$(peer_rate nvdec -f null -)"
    time=$(seconds "${ours[@]}" -o "$scratch/ours.mp4" --codec libx264 --codec-option preset=veryfast --codec-option crf=23)
    [[ $(count_frames "$scratch/ours.mp4") == "$frames" ]]
    report "x264 veryfast" "$time" "$(peer_rate software "${x264[@]}")" "$(peer_rate nvdec "${x264[@]}")"
}

memory() {
    repeat "$1" 10000
    "${ours[@]}" -o /dev/null --container raw &
    local child=$! host gpu
    while sleep 2 && host=$(awk '/^RssAnon|^RssShmem/ { sum += $2 } END { print int(sum / 1024) }' /proc/$child/status); do
        gpu=$(nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader) || gpu=none
        echo "$SECONDS s: host $host MiB, GPU $gpu"
    done 2>/dev/null
    wait $child
    echo "$frames frames"
}

case $#:${1:-} in
3:clip)
    # A still picture would compress to nothing, so it pans and has a sensor's noise.
    ffmpeg -nostdin -v error -n -loop 1 -framerate 30 -i "$2" -frames:v 12 \
        -vf scale=7680:3840:out_range=tv:out_color_matrix=bt709,format=yuv420p,scroll=h=0.0005,noise=c0s=6:c0f=t \
        -c:v libx265 -preset ultrafast -b:v 100M -maxrate 110M -bufsize 40M \
        -x265-params keyint=12:open-gop=0:bframes=0:log-level=error -colorspace bt709 -tag:v hvc1 "$3"
    ;;
2:speed) speed "$2" ;;
2:memory) memory "$2" ;;
*)
    sed -n '2,/^set /s/^# \?//p' "$0" >&2
    exit 2
    ;;
esac
