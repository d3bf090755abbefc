#!/usr/bin/env bash
# Usage, in a build folder on a machine with a GPU, after `make check`:
#     SOURCE/tests/compute_sanitizer.sh [PROGRAM...]
# Runs the CUDA cases of the test programs, or of those named, under compute-sanitizer's memcheck, racecheck and
# initcheck: one job for each tool and case, JOBS at a time. Logs go to compute-sanitizer/.
#
# TOOLS names other tools, and LIMIT the seconds after which a job is stopped and counted as unfinished.
set -euo pipefail
export logs=compute-sanitizer LIMIT=${LIMIT:-600}
read -ra tools <<<"${TOOLS:-memcheck racecheck initcheck}"
programs=("$@")
(($#)) || programs=(tests/*_test)

# shellcheck disable=SC2317 # xargs calls it.
run_job() {
    local tool=$1 program=$2 name=$3 status=0
    local log=$logs/$tool-${program##*/}-$name.log
    # Tests make CUDA calls fail on purpose, and check every status themselves.
    SST_TEST_ONLY="cuda: $name" SST_TEST_EFFORT=brief SST_REQUIRE_CUDA=1 timeout -k 5 "$LIMIT" \
        compute-sanitizer --tool "$tool" --report-api-errors no --error-exitcode 99 --print-limit 10 \
        "$program" >"$log" 2>&1 || status=$?
    if ((status == 0)); then
        echo "clean $log"
    elif ((status == 124 || status == 137)) && ! grep -q '^========= *\(at\|Error\|Warning\) ' "$log"; then
        echo "unfinished $log"
    else
        echo "failed $log"
    fi
}
export -f run_job

# With no GPU in sight, a program lists its CUDA cases as skipped. The endurance tests repeat what the others do,
# and measure the memory of the whole GPU.
list_jobs() {
    local program name tool
    for program in "${programs[@]}"; do
        [[ $program != *endurance_test ]] || continue
        for name in $(CUDA_VISIBLE_DEVICES='' SST_REQUIRE_CUDA=0 SST_TEST_ONLY=cuda: "$program" |
            sed -n 's/^ok [0-9]* - cuda: \([a-z0-9_]*\).*/\1/p'); do
            for tool in "${tools[@]}"; do
                echo "$tool $program $name"
            done
        done
    done
}

rm -rf "$logs"
mkdir "$logs"
list_jobs | xargs -r -L 1 -P "${JOBS:-$(nproc)}" bash -c 'run_job "$@"' run_job >"$logs/summary"
grep -v '^clean' "$logs/summary" || true
awk '{ count[$1]++ }
     END { printf "%d clean, %d failed, %d unfinished\n", count["clean"], count["failed"], count["unfinished"]
           exit !NR || count["clean"] < NR }' "$logs/summary"
