#!/usr/bin/env bash
# Runs parts of the sweep from the build folder, and prints a line for each case. bench/report.py ranks them.
#
#     bench/sweep.sh cuda cpu        the C API, each beside its peers
#     bench/sweep.sh elements        the GStreamer elements, on both back ends
#     bench/sweep.sh command         the command on one still, on both back ends
#
# SST_BENCH_PHOTO names a panorama, which the command and the photo cases of LUTs need. PYTHON_PEERS lists those of
# torch, cvcuda and opencv that python3 has.
set -euo pipefail
here=$(dirname "$0")
read -ra peers <<<"${PYTHON_PEERS:-}"

usage() {
    sed -n '2,/^set /s/^# \?//p' "$0" >&2
    exit 2
}

(($#)) || usage
failed=0
for part; do
    case $part in
    cuda | cpu) bench/bench "$part: sweep" | python3 -B "$here/python_peers.py" "${peers[@]}" || failed=1 ;;
    elements) GST_PLUGIN_PATH=$PWD/plugins/gstreamer bench/elements --sweep || failed=1 ;;
    command)
        # Not libtool's wrapper, a script that takes a fifth as long as a job.
        LD_LIBRARY_PATH=$PWD/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} STITCHSTAGE=${STITCHSTAGE:-tools/.libs/stitchstage} \
            "$here/command.sh" still "${SST_BENCH_PHOTO:?}" || failed=1
        ;;
    *) usage ;;
    esac
done
exit $failed
