#!/usr/bin/env bats
# What trace-replay refuses for its size, apart from traces.

load ../support/common

# refused TEXT ARGUMENT...
refused() (
    # ASan cannot start under a cap on memory.
    grep -q __asan_init "$BUILD/bin/trace-replay" || ulimit -v 1000000
    fails 2 "$1" trace-replay "${@:2}"
)

WORK=(--tasks 1 --duration 1ms --rate 1)

@test "a gzip bomb is refused, by a sweep as by its runs" {
    head -c 8M /dev/zero | gzip -1 >piece
    for _ in {1..200}; do echo piece; done | xargs cat >bomb
    refused 'bomb:1: the line is longer than the limit of 4 MiB' report bomb
    refused 'bomb:1: the line is longer than the limit of 4 MiB' sweep "${WORK[@]}" -o bomb --resume
    refused 'bomb: longer than the limit' sweep "${WORK[@]}" --nodes 1 --scheduler muse --utilities bomb
}

@test "deep nesting is refused" {
    printf '{"a":%100000s' '' | tr ' ' '[' >deep
    refused depth report deep
    refused depth place deep
    refused depth sim "${WORK[@]}" --cluster deep
    refused depth sim "${WORK[@]}" --scheduler muse --utilities deep
    refused depth sim "${WORK[@]}" --scheduler overbook --usage deep
}

@test "a few bytes cannot ask for any number of nodes, slots or runs" {
    refused 'over a million nodes' sim "${WORK[@]}" --cluster - <<<'{"racks": [{"nodes": 1e18}]}'
    refused '100 million slots' place - <<<'{"cluster": {"racks": [{"nodes": 5000, "slots": 1e6}]}}'
    refused 'over 100000 runs' sweep "${WORK[@]}" --seed "$(printf '%d0000:%d9999,' {1..99}{,})"
}

@test "endless results are refused" {
    result='{"format":"trace-result/1","trace":"","scheduler":"","tasks":1,'
    result+='"wait_s":{"p50":0,"p99":0},"slowdown":{"p50":1,"p99":1}}'
    refused 'stdin:200001: there are more results than the limit' report < <(yes "$result")
}
