#!/usr/bin/env bash
# Runs one long job as pieces at the same time, and joins them without encoding again.
#
#     PIECES=8 GPUS=4 split-job.sh OUT.mp4 warp IN.mp4 --keyframes moves.csv --to flat
#
# After OUT comes a stitchstage command line without -o, --start and --end. Its first input, which must follow
# the subcommand, gives the length and the audio. RUNNER is what runs a list of commands, one a line:
#
#     RUNNER='parallel -j4'                          at most four at once
#     RUNNER='parallel -S host1,host2 --workdir .'   on machines that share this folder
#     RUNNER='parallel srun -N1 -n1 --gpus=1 --exact'  in a Slurm allocation
set -euo pipefail
(($# >= 3)) || exec sed -n '2,/^set /s/^# \?//p' "$0"
output=$1 input=$3 stitchstage=${STITCHSTAGE:-stitchstage} pieces=${PIECES:-2}
shift
export LC_NUMERIC=C

fail() {
    echo "split-job.sh: $*" >&2
    exit 1
}

[[ ! -e $output ]] || fail "$output exists"
[[ " $* " != *" --offset"* ]] || fail "the audio cannot follow --offset; trim the inputs to start together"
duration=$("$stitchstage" info --device cpu "$input" | sed -n 's/^duration *//p')
[[ $duration ]] || fail "the length of $input is unknown"
folder=$(mktemp -d "$output.pieces-XXXX")
trap 'rm -rf "$folder"' EXIT

boundary() {
    awk -v piece="$1" -v pieces="$pieces" -v duration="$duration" 'BEGIN { printf "%.3f", duration * piece / pieces }'
}

# A piece ends where the next starts, so every frame is in exactly one.
for ((piece = 0; piece < pieces; piece++)); do
    name=$piece.${output##*.}
    command=("$stitchstage" "$@" -o "$folder/$name" --quiet --audio none --start "$(boundary $piece)")
    ((piece == pieces - 1)) || command+=(--end "$(boundary $((piece + 1)))")
    [[ -z ${GPUS:-} ]] || command+=(--device "cuda:$((piece % GPUS))")
    echo "${command[*]@Q}" >>"$folder/commands"
    echo "file $name" >>"$folder/list"
done

if [[ ${RUNNER:-} ]]; then
    $RUNNER <"$folder/commands"
else
    xargs -d '\n' -n 1 -P "$pieces" bash -c <"$folder/commands"
fi

# The video may begin after the audio. Without -strict unofficial, MP4 loses the spherical tags.
delay=$(ffprobe -v error -select_streams v:0 -show_entries stream=start_time:format=start_time -of csv=p=0 "file:$input" |
    awk -F, 'NF { time[n++] = $1 } END { printf "%.6f", time[0] - time[n - 1] }')
ffmpeg -nostdin -v error -itsoffset "$delay" -f concat -i "$folder/list" -i "file:$input" -map 0:v -map '1:a?' -map_metadata 1 -c copy \
    -strict unofficial -movflags +faststart "file:$folder/joined.${output##*.}"
mv -n -- "$folder/joined.${output##*.}" "$output"
