#!/usr/bin/env bash
# Dewarps a fisheye camera on a ceiling into four upright views. Further words are properties of panoviews,
# such as in-center=1010,985 in-radius=960.
if (($# < 2)) || [[ -e $2 ]]; then
    echo "Usage: $0 VIDEO NEW.mov [PROPERTY=VALUE...]" >&2
    exit 2
fi
exec gst-launch-1.0 -q filesrc location="$1" ! decodebin \
    ! panoviews in-projection=fisheye in-fov=180 mount=ceiling \
    views='0,-45,90;90,-45,90;180,-45,90;270,-45,90' grid=2x2 width=640 height=480 "${@:3}" \
    ! videoconvert ! video/x-raw,format=RGB ! jpegenc ! qtmux ! filesink location="$2"
