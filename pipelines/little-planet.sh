#!/usr/bin/env bash
# Turns 360 video into a little planet. Further words are properties of panowarp.
if (($# < 2)) || [[ -e $2 ]]; then
    echo "Usage: $0 VIDEO NEW.mov [PROPERTY=VALUE...]" >&2
    exit 2
fi
exec gst-launch-1.0 -q filesrc location="$1" ! decodebin \
    ! panowarp out-projection=stereographic pitch=-90 fov=270 width=1080 height=1080 "${@:3}" \
    ! videoconvert ! video/x-raw,format=RGB ! jpegenc ! qtmux ! filesink location="$2"
