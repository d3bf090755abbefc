#!/usr/bin/env bash
# Times whole programs: an 8K file to a flat 1080p view, by the command and by ffmpeg's v360.
#
#     bench/command.sh clip PHOTO CLIP.mp4          make one group of pictures of 8K HEVC at 100 Mbit/s
#     bench/command.sh discard CLIP.mp4 [FRAMES]    frames a second without encoding, and memory
#     bench/command.sh x264 CLIP.mp4 [FRAMES]       frames a second with x264 veryfast
#     bench/command.sh still PHOTO                  each job on one panorama, start-up included, as lines of the sweep
#
# The clip is repeated to FRAMES, 10,000 by default. STITCHSTAGE names the command. Our rate is that of the whole
# process, start-up included; ffmpeg's is what it sustains once frames are coming out.
set -euo pipefail
export LC_ALL=C
stitchstage=${STITCHSTAGE:-stitchstage}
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

# peer_rate DECODER OUTPUT...: prints nothing if that decoder does not work here.
peer_rate() {
    local input=(-i "$long" -vf "$v360") line
    [[ $1 == software ]] ||
        input=(-hwaccel cuda -hwaccel_output_format cuda -i "$long" -vf "hwdownload,format=nv12,$v360")
    { ff -progress - -stats_period 0.1 "${input[@]}" -frames:v $((frames / 20 + 60)) "${@:2}" || true; } |
        while read -r line; do echo "$EPOCHREALTIME=$line"; done | awk -F= '
            $2 == "frame" { frame = $3 }
            $3 == "continue" && frame { if (!start) { start = $1; first = frame }; end = $1; last = frame }
            END { if (end > start) print (last - first) / (end - start) }'
}

# compare OUR_SECONDS PEER_OUTPUT...
compare() {
    local rate decoder
    rate=$(awk "BEGIN { print $frames / $1 }")
    printf 'stitchstage: %.0f frames a second, over %d frames\n' "$rate" "$frames"
    for decoder in nvdec software; do
        peer_rate $decoder "${@:2}" | awk -v ours="$rate" -v decoder=$decoder \
            '{ printf "ffmpeg, %s decoding: %.0f; we are %.1fx\n", decoder, $1, ours / $1 }'
    done
}

# with_memory COMMAND...: runs it, and each second prints on standard error how far it is and what it holds.
with_memory() {
    "$@" &
    local child=$! start=$EPOCHREALTIME
    while sleep 1; do
        awk -v now="$EPOCHREALTIME" -v start="$start" '/^wchar/ { bytes = $2 } /^Rss(Anon|Shmem)/ { host += $2 }
            END { printf "%.2f s: frame %d, host %d MiB, GPU ", now - start, bytes / (1920 * 1080 * 1.5), host / 1024 }' \
            /proc/$child/{io,status}
        nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader 2>/dev/null || echo none
    done >&2 &
    local sampler=$! status=0
    wait $child || status=$?
    kill $sampler
    return $status
}

# microseconds COMMAND...: the median of three runs.
microseconds() {
    for _ in 1 2 3; do seconds "$@" || return; done | sort -n | awk 'NR == 2 { printf "%.0f", $1 * 1e6 }'
}

# still PHOTO FILTER JOB OPTION...: from JPEG to JPEG on each back end, beside ffmpeg with that filter.
still() {
    local device ours peer
    peer=$(microseconds ff -i "$1" -vf "$2" -q:v 2 -update 1 "$scratch/peer.jpg")
    for device in "${devices[@]}"; do
        ours=$(microseconds "$stitchstage" "$3" "$1" -o "$scratch/ours.jpg" --quiet --overwrite --device "$device" "${@:4}")
        echo "$device: sweep command ${*:3} [job] | ours $ours | ffmpeg $peer"
    done
}

case $#:${1:-} in
3:clip)
    # A still picture would compress to nothing, so it pans and has a sensor's noise.
    ffmpeg -nostdin -v error -n -loop 1 -framerate 30 -i "$2" -frames:v 12 \
        -vf scale=7680:3840:out_range=tv:out_color_matrix=bt709,format=yuv420p,scroll=h=0.0005,noise=c0s=6:c0f=t \
        -c:v libx265 -preset ultrafast -b:v 100M -maxrate 110M -bufsize 40M \
        -x265-params keyint=12:open-gop=0:bframes=0:log-level=error -colorspace bt709 -tag:v hvc1 "$3"
    ;;
[23]:discard)
    repeat "$2" "${3:-10000}"
    time=$(seconds with_memory "${ours[@]}" -o /dev/null --container raw)
    compare "$time" -f null -
    ;;
[23]:x264)
    repeat "$2" "${3:-10000}"
    time=$(seconds "${ours[@]}" -o "$scratch/ours.mp4" --codec libx264 --codec-option preset=veryfast --codec-option crf=23)
    [[ $(count_frames "$scratch/ours.mp4") == "$frames" ]]
    compare "$time" -c:v libx264 -preset veryfast -crf 23 "$scratch/peer.mp4"
    ;;
2:still)
    devices=(cpu)
    if "$stitchstage" crop "$2" -o "$scratch/ours.jpg" --quiet --size 64x64 --device cuda; then devices+=(cuda); fi
    still "$2" crop=1920:1080:64:64 crop --x 64 --y 64 --size 1920x1080
    still "$2" scale=1922:962:flags=bilinear scale --size 1922x962
    still "$2" "$v360" warp --fov 100 --yaw 40 --pitch 10 --size 1920x1080
    still "$2" v360=e:e:yaw=30:pitch=20:roll=10 warp --yaw 30 --pitch 20 --roll 10
    still "$2" v360=dfisheye:e:ih_fov=195:iv_fov=195 stitch --rig dual-fisheye:fov=195 --blend none --no-match-exposure
    still "$2" v360=dfisheye:e:ih_fov=195:iv_fov=195 stitch --rig dual-fisheye:fov=195
    ;;
*)
    sed -n '2,/^set /s/^# \?//p' "$0" >&2
    exit 2
    ;;
esac
