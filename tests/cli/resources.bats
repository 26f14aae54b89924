#!/usr/bin/env bats
# Tasks that ask for cpus, memory, GPUs, named amounts and time, on a live switch and in local jobs.
# shellcheck disable=SC2154,SC2016 # variables set by common.bash, and scripts for the tasks' shell

load ../support/common

# task JSON [SCRIPT]: prints a line of a task file.
task() {
    jq -c --arg script "$AWAIT ${2:-true}" '.shell = $script' <<<"$1"
}

executor_has() {
    [ "$(falcon-swctl status --json | jq -c ".executors[0] | $1")" = "$2" ]
}

# most_at_once: the highest sum of the amounts that tasks have logged as they started and ended.
most_at_once() {
    awk '{ sum += $1; if (sum > most) most = sum } END { print most }' "$1"
}

@test "mixed tasks fill an executor, and never take more than it has" {
    start_switch
    start_executor 6 --memory 10GB --gpus 0,1 --resource licence=3
    jq -nc 'range(60) | {cpus: (1 + . % 4), memory_bytes: (1e9 * (1 + . % 7)), gpus: (. % 5 % 3), resources: {licence: (. % 3)}}
        | {cpus, memory: (.memory_bytes / 1e9), gpus, licence: .resources.licence} as $uses
        | def note($sign): $uses | to_entries | map("echo \($sign)\(.value) >>\(.key)") | join("; ");
        .shell = "\(note("")); sleep 0.03; \(note("-"))"' >tasks
    falcon-submit --tasks tasks
    same "$(wc -l <cpus)" 120
    (($(most_at_once cpus) <= 6 && $(most_at_once cpus) > 4))
    (($(most_at_once memory) <= 10))
    same "$(most_at_once gpus)" 2
    (($(most_at_once licence) <= 3))
}

@test "sizes that are not round fit to the byte, and named amounts to the unit" {
    start_switch
    start_executor 8 --memory 4GB --resource disk=3000
    for needs in --memory=1GB --resource=disk=750; do
        rm -f ./*.up
        falcon-submit "$needs" --count 4 --shell "$AWAIT"' touch {#}.up; for n in 1 2 3 4; do await $n.up; done'
    done
    for needs in --memory=1000000001 --resource=disk=751; do
        falcon-submit "$needs" --count 8 --shell 'echo 1 >>log; sleep 0.05; echo -1 >>log; : {#}'
    done
    (($(most_at_once log) <= 3))
}

@test "each task goes to an executor that has what it needs" {
    start_switch
    start_executor 2 --node small --memory 1G --gpus none
    start_executor 8 --node wide --memory 1G --gpus none
    start_executor 2 --node large --memory 1T --gpus none
    start_executor 2 --node gpu --memory 1G --gpus 0
    start_executor 2 --node licensed --memory 1G --gpus none --resource matlab=1
    for _ in 1 2 3 4 5; do
        task '{"cpus": 3}' && task '{"memory_bytes": 2e9}' && task '{"gpus": 1}' && task '{"resources": {"matlab": 1}}'
    done >tasks
    same "$(falcon-submit --json -k --tasks tasks | jq -r .node | paste - - - - | uniq)" $'wide\tlarge\tgpu\tlicensed'
}

@test "a line's keys replace the options one by one" {
    start_switch
    start_executor 4 --gpus 0 --resource a=2 --resource b=1
    { task '{}' && task '{"cpus": 3, "gpus": 0, "memory_bytes": null, "resources": {"a": 0, "b": 1.0}}'; } >tasks
    same "$(falcon-submit --json -k --cpus 2 --gpus 1 --memory 1M --resource a=2 --tasks tasks | jq -c '[.cpus, .gpus, .memory_bytes, .resources]')" \
        "$(lines '[2,1,1048576,{"a":2}]' '[3,null,1048576,{"b":1}]')"
}

@test "an endless stream of narrow tasks does not starve a wide one" {
    start_switch
    start_executor 4
    background falcon-submit --array 1-1000000 --shell 'sleep 0.0$((1 + {} % 7))'
    eventually counter_reaches completed 8
    for _ in 1 2 3; do falcon-submit --queue-timeout 20 --cpus 4 true; done
    before=$(counter completed)
    eventually counter_reaches completed $((before + 8))
}

@test "nor does a flood of functions, which goes on beside a sized task" {
    start_switch
    start_executor 3
    background falcon-submit --function noop --count 1000000000000
    eventually counter_reaches completed 1000
    falcon-submit --queue-timeout 20 --cpus 3 true
    background falcon-submit --cpus 2 --shell "$AWAIT touch up; await go"
    eventually test -e up
    before=$(counter completed)
    eventually counter_reaches completed $((before + 1000))
    touch go
    finish "$pid"
    same "$status" 0
}

@test "tasks for GPUs get their cpus, though others come first in the file" {
    start_switch
    start_executor 4 --gpus 0,1
    task '{}' 'await 6.done' | jq -c 'range(100) as $n | .' >tasks
    for n in $(seq 6); do task '{"gpus": 1}' "touch $n.done"; done >>tasks
    falcon-submit --halt now,fail=1 --tasks tasks
}

@test "many sizes of tasks that wait for a GPU do not hold up those that need none" {
    start_switch
    start_executor 4 --gpus 0
    task '{"gpus": 1}' 'await passed' | jq -c '.memory_bytes = 1e8 + range(100)' >tasks
    task '{"memory_bytes": 100000000}' 'touch passed' >>tasks
    falcon-submit --halt now,fail=1 --tasks tasks
}

@test "the cpus that are kept for GPUs go to other tasks when none wants a GPU" {
    start_switch
    start_executor 4 --gpus 0,1,2
    falcon-submit --gpus 1 true
    falcon-submit --count 4 --shell "$AWAIT"' touch {#}.up; for n in 1 2 3 4; do await $n.up; done'
}

@test "they do so too if there would be no room for another task for a GPU" {
    start_switch
    start_executor 8 --gpus 0,1 --memory 8G
    background falcon-submit --memory 5G --shell "$AWAIT touch large; await passed"
    eventually test -e large
    background falcon-submit --memory 2G --gpus 1 --cpus 3 --shell "$AWAIT touch gpu; await passed"
    eventually test -e gpu
    falcon-submit --queue-timeout 20 --cpus 4 touch passed
}

@test "a task that fits nowhere says so, holds up nobody, and waits for a larger executor" {
    start_switch
    start_executor 2 --memory 1G
    for n in $(seq 200); do echo "{\"memory_bytes\": $((2000000000 + n)), \"function\": \"noop\"}"; done >tasks
    task '{}' 'touch passed' >>tasks
    background falcon-submit -j2 --json --tasks tasks >out 2>err
    job=$pid
    eventually test -e passed
    eventually grep -q 'waits, as no executor has 1.86 GiB of memory' err
    start_executor 1 --node large --memory 8G
    finish "$job"
    same "$status $(jq -r .node out | grep -c large) $(($(wc -l <err) <= 4))" '0 200 1'
    fails 3 'no executor has 3 cpus, and --provide ssd' falcon-submit --queue-timeout 1 --cpus 3 --require ssd true
}

@test "a task that cannot start fails, though executors remain that are too small for it" {
    start_switch
    start_executor 1 --node small
    start_executor 2 --node wide
    fails 1 'could not start, exit 127' falcon-submit --queue-timeout 20 --cpus 2 no-such-program
}

@test "in a local job a task that can never fit fails at once, and the others run" {
    { task '{"cpus": 60000}' && task '{"gpus": 3}' && task '{"resources": {"a": 2}}' && task '{"gpus": 2, "resources": {"a": 1}}'; } >tasks
    CUDA_VISIBLE_DEVICES=0,1 fails 1 '' falcon-submit --json -k --local-resource a=1 --tasks tasks
    same "$(printed | jq .exit | xargs)" '126 126 126 0'
    has "$(printed | jq -r .stderr)" 'the task needs 3 GPUs, and this host has'
}

@test "tasks that wait for a resource do not count towards -j, and those that run do" {
    start_switch
    start_executor 8 --resource licence=1
    {
        task '{"resources": {"licence": 1}}' 'echo 1 >>log; await passed && sleep 0.02 && echo -1 >>log' | jq -c '., ., ., .'
        task '{}' 'echo 1 >>log; touch passed; sleep 0.02; echo -1 >>log' | jq -c '., .cpus = (1 + range(3)), .memory_bytes = 1e8 + range(20)'
    } >tasks
    falcon-submit -j2 --halt now,fail=1 --json --tasks tasks >out
    same "$(most_at_once log) $(jq -s -c '[length, (map(.attempts) | max)]' out)" '2 [28,1]'
}

@test "a call that was sent before a pipe's first sized task counts towards -j" {
    start_switch
    start_executor 8
    # shellcheck disable=SC2094 # the input waits for the first result
    {
        echo '{"function": "noop"}' && eventually test -s out
        echo '{"function": "sleep:1s"}' && sleep 0.02
        task '{"cpus": 1}' 'sleep 0.2' | jq -c '., .'
    } | falcon-submit -j2 --json --tasks - >>out
    same "$(jq -s '.[1:] | (map(.start_s) | max) >= (map(.start_s + .run_s) | min) - 0.05' out)" true
}

@test "narrow tasks that fill -j elsewhere do not starve a wide one" {
    start_switch
    start_executor 4 --node wide --provide wide
    start_executor 2 --node narrow
    background falcon-submit --require wide --count 100000 --shell 'sleep 0.0$((3 + {#} % 5))'
    eventually counter_reaches completed 8
    { task '{"cpus": 4}' 'touch wide' && task '{}' 'test -e wide || sleep 0.1' | jq -c 'range(400) as $n | .'; } >tasks
    falcon-submit -j2 --json --tasks tasks >out
    (($(jq -s 'map(.seq) | index(1)' out) < 300))
}

@test "a wide task that comes first in the file starts first" {
    { task '{"cpus": 2}' 'echo wide >>log' && task '{}' 'echo narrow >>log' | jq -c '., ., .'; } >tasks
    start_switch
    start_executor 2
    falcon-submit --tasks tasks
    same "$(head -n1 log)" wide
}

@test "a local job's -j limits the tasks, and not their cpus" {
    (($(nproc) > 1)) || skip 'it needs two cpus'
    same "$(falcon-submit -j1 --cpus 2 printenv FALCON_CPUS)" 2
    falcon-submit -j200 --cpus 100 --count 6 --shell 'echo 1 >>log; sleep 0.05; echo -1 >>log; : {#}'
    (($(most_at_once log) <= 2 || $(nproc) >= 300))
}

@test "an executor takes no task that would outlast it, and drains at its limit" {
    start_switch
    start_executor 1 --node brief --time-limit 1h
    same "$(falcon-submit --json --time-request 59m true | jq -r .node)" brief
    fails 3 'no executor has 3660 s of time' falcon-submit --queue-timeout 1 --time-request 61m true
    kill "$pid"
    finish "$pid"
    background falcon-submit --json --queue-timeout 20 sleep 2.5 >result
    eventually counter_reaches queued 1
    falcon-exec --slots 1 --time-limit 2s
    finish "$pid"
    same "$status $(jq -c '[.exit, .attempts]' result)" '0 [0,1]'
}

@test "status shows what each executor has, and what is in use" {
    start_switch
    start_executor 4 --cpus 8 --memory 4G --gpus 3,5 --resource licence=2 --time-limit 2h
    executor_has .resources '{"cpus":8,"memory_bytes":4294967296,"gpus":2,"resources":{"licence":2}}'
    executor_has '.time_left_s > 7100' true
    { task '{"cpus": 3, "memory_bytes": 1073741824, "gpus": 1, "resources": {"licence": 1}}' 'await go' && task '{}' 'await go'; } >tasks
    background falcon-submit --tasks tasks
    eventually executor_has .used '{"cpus":4,"memory_bytes":1073741824,"gpus":1,"resources":{"licence":1}}'
    falcon-swctl status | grep -E ' 4 +2 +4/8 +1.0/4.0 GiB +1/2 +licence=1/2 +1:59:[0-9]{2} '
    touch go
    eventually executor_has .used '{"cpus":0,"memory_bytes":0,"gpus":0,"resources":{"licence":0}}'
}

@test "what a cancelled job had booked is free again" {
    start_switch
    start_executor 2 --gpus 0
    background falcon-submit --cpus 2 --gpus 1 --count 5 --shell 'touch up; sleep 30; : {#}'
    eventually test -e up
    kill -KILL "$pid"
    falcon-submit --queue-timeout 20 --cpus 2 --gpus 1 true
}

@test "bad amounts are refused by name" {
    fails 2 '--cpus' falcon-submit --cpus 0 true
    fails 2 '--cpus' falcon-submit --cpus 0.5 true
    fails 2 'such as 500MB or 4G' falcon-submit --memory lots true
    fails 2 'up to 100TiB' falcon-submit --memory 101T true
    fails 2 '--gpus' falcon-submit --gpus 65 true
    fails 2 'expected NAME=N' falcon-submit --resource licence true
    fails 2 'give it as gpus' falcon-submit --resource gpu=1 true
    fails 2 'at most 8' falcon-submit --resource={a,b,c,d,e,f,g,h,i}=1 true
    fails 2 '30 days' falcon-submit --time-request 31d true
    fails 2 'cannot be given --gpus' falcon-submit --gpus 1 --function noop
    for line in '"cpus": "2"' '"cpus": 1.5' '"memory_bytes": -1' '"gpus": [0]' '"resources": ["a"]' '"resources": {"a b": 1}' '"time_request_s": "1h"'; do
        fails 2 "tasks:1: ${line%%:*}" falcon-submit --tasks "$(echo "{\"argv\": [\"true\"], $line}" >tasks && echo tasks)"
    done
    start_switch
    fails 2 'is for a local job' falcon-submit --local-resource a=1 true
}
