#!/usr/bin/env bats
# The quincy scheduler. tests/unit/sim/schedulers/quincy_test.c holds its solutions against brute force.

load ../support/common
load ../support/sim

POLICIES=('' --fair --preempt '--fair --preempt')
PAIR=(--scheduler quincy --nodes 2 --slots 1)

# task JOB SUBMIT DURATION [MEMBERS]
task() {
    echo "{\"job\":\"$1\",\"submit_s\":$2,\"duration_s\":$3${4:+,$4}}"
}

# on NODE: a gigabit of data, which takes a second within a rack and four between racks.
on() {
    echo "\"prefer\":[\"$1\"],\"input_bytes\":125000000"
}

starts() {
    logged 'start_s * 1000 | round' t "$@"
}

@test "tasks that come together are placed together" {
    rows "$(task a 0 1 '"prefer":["n0","n1"]')" "$(task b 0 1 '"prefer":["n0"]')" "$(task c 0 1)"
    same "$(logged node t --scheduler quincy --nodes 3 --slots 1)" '["n1","n0","n2"]'
}

@test "a task waits for its data until the wait has cost as much as the transfer" {
    rows "$(task a 0 100 "$(on n0)")" "$(task b 1 1 "$(on n0)")"
    same "$(starts "${PAIR[@]}")" '[0,3000]'
    same "$(starts "${PAIR[@]}" --racks 2)" '[0,9000]'
    same "$(starts "${PAIR[@]}" --wait-cost 4)" '[0,1250]'
    same "$(starts "${PAIR[@]}" --wait-cost 0)" '[0,100000]'
    same "$(starts "${PAIR[@]}" --epoch 1.5s)" '[0,4000]'
    same "$(starts "${PAIR[@]}" --net-delay 5ms)" '[5,3005]'
    same "$(sim .counters.solves t "${PAIR[@]}")" 2
}

@test "a fetch of unknown size counts as the task's own length" {
    rows "$(task a 0 100 '"prefer":["n0"]')" "$(task b 1 3 '"prefer":["n0"]')"
    same "$(starts "${PAIR[@]}")" '[0,7000]'
    same "$(starts "${PAIR[@]}" --racks 2)" '[0,13000]'
}

@test "a task is moved to its data if that loses less than it saves" {
    rows "$(task a 0 0.5 "$(on n0)")" "$(task b 0.1 10 "$(on n0)")"
    moved() { sim '[.counters.moves, .preemption.kills, .locality.node]' t "${PAIR[@]}" --wait-cost 10 "$@"; }
    same "$(moved)" '[0,0,0.5]'
    same "$(moved --preempt)" '[1,1,1]'
    same "$(moved --preempt --kill-cost 4)" '[0,0,0.5]'
}

@test "with --fair and --preempt, each of J jobs has N/J of N machines" {
    for job in 0 1 2 3; do
        for i in {0..11}; do task "j$job" "$job" 100 "$(on "n$((i % 3))")"; done
    done >t
    running() {
        trace-replay sim t --scheduler quincy --nodes 12 --slots 1 --racks 2 --task-log log "$@" >/dev/null 2>&1
        jq -sc 'group_by(.job) | map(map(select(.start_s <= 50)) | length)' log
    }
    same "$(running --fair --preempt)" '[3,3,3,3]'
    same "$(running --fair)" '[12,0,0,0]'
    same "$(running)" '[12,0,0,0]'
}

@test "--fair alone gives a slot that comes free to a job below its share" {
    rows "$(task a 0 1)" "$(task a 0 5)" "$(task a 0.1 1)" "$(task b 0.5 1)"
    same "$(starts "${PAIR[@]}" | jq '.[3]')" 2000
    same "$(starts "${PAIR[@]}" --fair | jq '.[3]')" 1000
}

@test "over 90% of small jobs' tasks run on their data" {
    for size in '' --input-bytes=64MB; do
        for policy in '' --preempt '--fair --preempt'; do
            # shellcheck disable=SC2086
            holds "$(sim .locality.node --scheduler quincy --tasks 1500 --duration exp:10s --job-size 4 \
                --nodes 40 --racks 4 --load 0.8 --data-nodes 40 --replicas 3 $size $policy) > 0.9"
        done
    done
}

@test "tasks keep to the memory of their nodes, and small ones pass those that do not fit" {
    echo '{"racks":[{"nodes":[{"name":"n0","slots":2,"memory_bytes":100},{"name":"n1","slots":2,"memory_bytes":10}]}]}' >cluster
    for i in {10..29}; do task "a$i" 0 1 '"memory":60,"prefer":["n1"]'; done >t
    task b 0.5 1 '"memory":5,"prefer":["n1"]' >>t
    for policy in "${POLICIES[@]}"; do
        # shellcheck disable=SC2086
        trace-replay sim t --scheduler quincy --cluster cluster --task-log log --wait-cost 0 $policy >/dev/null 2>&1
        same "$(jq -sc 'map(select(.job != "b")) | [(map(.node) | unique), (map(.start_s) | unique | length)]' log)" '[["n0"],20]'
        same "$(jq -c 'select(.job == "b") | [.node, .start_s]' log)" '["n1",0.5]'
    done
}

@test "every task ends, whatever the weights, as the cluster grows and after a warm-up" {
    for policy in "${POLICIES[@]}"; do
        for weights in '--wait-cost 0' '--wait-cost 1e6 --kill-cost 0' '--wait-cost 1e-15 --kill-cost 1e6'; do
            # shellcheck disable=SC2086
            same "$(sim .tasks --scheduler quincy --tasks 200 --duration exp:1s --job-size 5 --rate 20 --nodes 4 \
                --racks 2 --grow-at 50% --grow-to 6 --data-nodes 6 --warmup $weights $policy)" 200
        done
    done
}

@test "in a snapshot, a task that has not waited yet takes a slot away from its data" {
    echo '{"running":[{"job":"a","node":"n0"}],"waiting":[{"job":"b","shell":"true",'"$(on n0)"'}]}' >snapshot
    same "$(trace-replay place snapshot --nodes 2 --slots 1 | jq .prefer)" '"n1"'
}
