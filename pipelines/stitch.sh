#!/usr/bin/env bash
# Stitches one video for each frame of a rig, which is a Hugin project or a preset such as dual-fisheye:fov=195.
if (($# < 3)) || [[ -e $2 ]]; then
    echo "Usage: $0 RIG NEW.mov VIDEO..." >&2
    exit 2
fi
cameras=() frame=0
for video in "${@:3}"; do
    cameras+=(filesrc location="$video" ! decodebin ! 'video/x-raw(ANY)' ! queue ! "stitch.sink_$((frame++))")
done
exec gst-launch-1.0 -q "${cameras[@]}" panostitch name=stitch rig="$1" \
    ! videoconvert ! video/x-raw,format=RGB ! jpegenc ! qtmux ! filesink location="$2"
