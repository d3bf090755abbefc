#!/usr/bin/env bash
# Films a flat view of 360 video along the keyframes in reframe.csv. Further words are properties of panowarp.
if (($# < 2)) || [[ -e $2 ]]; then
    echo "Usage: $0 VIDEO NEW.mov [PROPERTY=VALUE...]" >&2
    exit 2
fi
exec gst-launch-1.0 -q filesrc location="$1" ! decodebin \
    ! panowarp keyframes="$(dirname "$0")/reframe.csv" width=1280 height=720 "${@:3}" \
    ! videoconvert ! video/x-raw,format=RGB ! jpegenc ! qtmux ! filesink location="$2"
