#!/usr/bin/env bats
# The processor time and peak memory in a command's result.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common

# holds JQ-FILTER: it is true of the result on stdin.
holds() {
    jq -e "if $1 then true else error(tojson) end" >/dev/null
}

@test "a result has the processor time of the command and its children, and not the time it sleeps" {
    falcon-submit --local --json sh -c 'ulimit -t 1; sh -c "while :; do :; done"; true' |
        holds '.cpu_s > 0.4 and .cpu_s < 2'
    falcon-submit --local --json sleep 0.5 | holds '.cpu_s > 0 and .cpu_s < 0.3'
}

@test "a result has the peak memory of the command's largest process" {
    falcon-submit --local --json sh -c 'dd if=/dev/zero of=/dev/null bs=200M count=1 status=none; true' |
        holds '.max_rss_bytes / 1048576 | . > 195 and . < 230'
}

@test "a command that times out has the usage of the children that its shell was waiting for" {
    hog='dd if=/dev/zero bs=50M count=1 status=none | while :; do :; done'
    run --separate-stderr falcon-submit --local --json --timeout 3 sh -c 'sh -c "$0"; true' "$hog"
    holds '.error == "timed out" and .cpu_s > 0.05 and .max_rss_bytes > 50e6' <<<"$output"
}

@test "memory that the executor once had does not count as a command's" {
    ! grep -q __asan_init "$BUILD/bin/falcon-exec" || skip "the sanitizer keeps what is freed"
    start_switch
    start_executor 1
    falcon-submit --worker -- sh -c 'read -r _; head -c 16000000 /dev/zero; echo' ::: 1 >/dev/null
    peak=$(awk '/^VmHWM/ { print $2 * 1024 }' "/proc/$pid/status")
    falcon-submit --json true | holds ".max_rss_bytes > 0 and .max_rss_bytes < $peak - 10000000"
}

@test "a command that could not start has no usage, and nor has a task whose worker died" {
    falcon-submit --local --json ./missing | holds '.exit == 127 and (has("cpu_s") | not)'
    falcon-submit --local --json --worker -- sh -c 'read -r _; exit 3' ::: 1 |
        holds '.exit == 3 and (has("cpu_s") | not)'
}
