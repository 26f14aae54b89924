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
    head -c 8M /dev/zero | tr '\0' x | gzip -1 >piece
    for _ in {1..200}; do echo piece; done | xargs cat >bomb
    refused 'bomb:1: the line is longer than the limit of 4 MiB' report bomb
    refused 'bomb:1: the line is longer than the limit of 4 MiB' sweep "${WORK[@]}" -o bomb --resume
    refused 'bomb:1: the line is longer than the limit of 64 MiB' sweep "${WORK[@]}" --nodes 1 --scheduler muse --utilities bomb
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

@test "endless results of full size meet the limit before memory runs out" {
    result=$(trace-replay sim "${WORK[@]}" --json)
    refused 'stdin:200001: there are more results than the limit' report < <(yes "$result")
}

@test "results beyond those that are parsed at once are all read, and a fault there has its line" {
    result=$(trace-replay sim "${WORK[@]}" --json | jq -c --arg pad "$(printf %100000s '')" '.pad = $pad')
    for seed in {1..100}; do echo "${result/\"seed\":1,/\"seed\":$seed,}"; done >results
    same "$(trace-replay report results --json | jq '[.runs[].settings.seed] == [range(1; 101)]')" true
    sed -i '97s/"tasks":1,//' results
    refused "results:97: \`tasks\` must be a number" report results
}
