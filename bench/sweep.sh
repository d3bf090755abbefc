#!/usr/bin/env bash
# Runs parts of the sweep from the build folder, and prints a line for each case. bench/report.py ranks them.
#
#     bench/sweep.sh cuda cpu        the C API, each beside its peers
#     bench/sweep.sh elements        the GStreamer elements, on both back ends
#     bench/sweep.sh command         the command on one still, on both back ends
#
# SST_BENCH_PHOTO names a panorama, which the command and the photo cases of LUTs need. PYTHON_PEERS lists those of
# torch and opencv that python3 has.
set -euo pipefail
here=$(dirname "$0")

# with_peer NAME: a filter that adds the peer if PYTHON_PEERS lists it.
with_peer() {
    if [[ " ${PYTHON_PEERS:-} " == *" $1 "* ]]; then python3 "$here/python_peers.py" "$1"; else cat; fi
}

usage() {
    sed -n '2,/^set /s/^# \?//p' "$0" >&2
    exit 2
}

(($#)) || usage
failed=0
for part; do
    case $part in
    cuda) bench/bench 'cuda: sweep' | with_peer torch || failed=1 ;;
    cpu) bench/bench 'cpu: sweep' | with_peer opencv || failed=1 ;;
    elements) GST_PLUGIN_PATH=$PWD/plugins/gstreamer bench/elements --sweep || failed=1 ;;
    command) STITCHSTAGE=${STITCHSTAGE:-tools/stitchstage} "$here/command.sh" still "${SST_BENCH_PHOTO:?}" || failed=1 ;;
    *) usage ;;
    esac
done
exit $failed
