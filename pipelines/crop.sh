#!/usr/bin/env bash
# Cuts a window across the seam of a panoramic video. Further words are properties of panocrop, such as y=300.
if (($# < 2)) || [[ -e $2 ]]; then
    echo "Usage: $0 VIDEO NEW.mov [PROPERTY=VALUE...]" >&2
    exit 2
fi
exec gst-launch-1.0 -q filesrc location="$1" ! decodebin \
    ! panocrop x=-320 width=640 height=320 "${@:3}" \
    ! videoconvert ! video/x-raw,format=RGB ! jpegenc ! qtmux ! filesink location="$2"
