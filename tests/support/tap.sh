# shellcheck shell=bash
# Sourced by shell tests. A case is a function that stops at its first failing command; it runs in a folder of its
# own, once for each back end. SST_REQUIRE_CUDA and SST_TEST_ONLY work as in runner.h. The test defines
# count_gpus, and needs ffmpeg and ffprobe.

# shellcheck disable=SC2034 # The tests use it.
source_root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
device=cpu

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*" >&2
    exit 77
}

ff() {
    ffmpeg -nostdin -v error -y "$@"
}

# pattern FILE SIZE SECONDS [OPTION...]: a moving test pattern at 25 frames a second.
pattern() {
    ff -f lavfi -i "testsrc2=$2:d=$3" "${@:4}" "$1"
}

need_data() {
    [[ -d ${SST_TEST_DATA:-} ]] || skip "SST_TEST_DATA names no folder"
}

# probe FILE ENTRIES [STREAM]: ffprobe's values, parted by spaces.
probe() {
    ffprobe -v error -select_streams "${3:-v:0}" -show_entries "$2" -of default=nw=1:nk=1 "$1" | xargs
}

frame_count() {
    probe "$1" packet=size | wc -w
}

# frame_sums FILE [OPTION...]: a checksum for each frame that ffmpeg decodes.
frame_sums() {
    ff -i "$1" -map v:0 -fps_mode passthrough "${@:2}" -f framemd5 - | awk '!/^#/ { print $NF } END { exit !NR }'
}

# samples FILE [FILTERS]: the first frame's luma, a sample a line.
samples() {
    ff -i "$1" -frames:v 1 -vf "${2:-null},format=gray" -f rawvideo - | od -An -v -tu1 -w1
}

# spot FILE: the centre of brightness of the first frame, as X Y.
spot() {
    samples "$1" | awk -v width="$(probe "$1" stream=width)" '
        $1 > 24 { n = NR - 1; x += $1 * (n % width + 0.5); y += $1 * (int(n / width) + 0.5); sum += $1 }
        END { if (sum) print x / sum, y / sum; else print "none" }'
}

same() {
    [[ -n $1 && $1 == "$2" ]] || fail "got '${1:0:300}', expected '${2:0:300}'"
}

has() {
    [[ $1 == *"$2"* ]] || fail "'$1' lacks '$2'"
}

# near TOLERANCE NUMBERS EXPECTED
near() {
    awk -v most="$1" -v got="$2" -v want="$3" 'BEGIN {
        count = split(got, a); if (!count || count != split(want, b)) exit 1
        for (i = 1; i <= count; i++) if (a[i] !~ /[0-9]/ || a[i] - b[i] > most || b[i] - a[i] > most) exit 1 }' ||
        fail "got '${2:0:300}', expected '${3:0:300}' within $1"
}

run_case() {
    local label="$device: $1" status
    [[ $label == *"${SST_TEST_ONLY:-}"* ]] || return 0
    number=$((number + 1))
    if [[ $device == cuda && $gpus == 0 ]]; then
        [[ ${SST_REQUIRE_CUDA:-} == 1 ]] && status=1 || status=77
        echo "no usable GPU" >"$scratch/log"
    else
        mkdir "$scratch/$number"
        (
            set -eEo pipefail
            trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
            cd "$scratch/$number"
            "$1"
        ) >"$scratch/log" 2>&1
        status=$?
    fi
    case $status in
    0) echo "ok $number - $label" ;;
    77) echo "ok $number - $label # SKIP $(head -n 1 "$scratch/log")" ;;
    *) echo "not ok $number - $label" && sed 's/^/# /' "$scratch/log" ;;
    esac
}

# Runs every function named both_* on each back end, and every once_* on the CPU.
run_cases() {
    local name number=0 gpus
    if ! command -v ffprobe >/dev/null; then
        echo "1..0 # SKIP ffmpeg and ffprobe are not installed"
        return
    fi
    gpus=$(count_gpus)
    for name in $(compgen -A function both_) $(compgen -A function once_); do
        device=cpu run_case "$name"
        [[ $name == once_* ]] || device=cuda run_case "$name"
    done
    echo "1..$number"
}
