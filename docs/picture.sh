#!/usr/bin/env bash
# Makes the README's picture. Run it in a build folder: ../docs/picture.sh ../docs/picture.jpg
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

pipelines/scene >"$folder/camera.ppm"
tools/stitchstage scale "$folder/camera.ppm" -o "$folder/0.png" --size 320x160 --no-wrap
tools/stitchstage stitch "$folder/camera.ppm" -o "$folder/1.png" --size 320x160
tools/stitchstage warp "$folder/camera.ppm" -o "$folder/2.png" --size 160x160 --fov 70 --yaw -90 --pitch -5
tools/stitchstage warp "$folder/camera.ppm" -o "$folder/3.png" --size 160x160 --to stereographic --fov 260 --pitch -90
ffmpeg -nostdin -v error -y -i "$folder/0.png" -i "$folder/1.png" -i "$folder/2.png" -i "$folder/3.png" \
    -lavfi 'xstack=4:layout=0_0|326_0|652_0|818_0:fill=white,format=yuvj444p' -q:v 2 -bitexact "$1"
