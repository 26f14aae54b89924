#!/usr/bin/env bats
# The greedy, coarse and delay schedulers.

load ../support/common
load ../support/sim

POLICIES=(greedy 'greedy --fair' 'greedy --preempt' coarse delay)

# tasks COUNT JOB SUBMIT DURATION [MEMBERS]: rows of a trace.
tasks() {
    local i
    for ((i = 0; i < $1; i++)); do
        echo "{\"job\":\"$2\",\"submit_s\":$3,\"duration_s\":$4${5:+,$5}}"
    done
}

# starts JOB ARGUMENT...: when and where its tasks started for the last time.
starts() {
    trace-replay sim t "${@:2}" --task-log log >/dev/null 2>&1 || return
    jq -sr --arg job "$1" 'map(select(.job == $job)) | sort_by(.start_s, .node) | map("\(.node)@\(.start_s + 0)") | join(" ")' log
}

@test "greedy serves a node's queue, then its rack's, then the cluster's" {
    {
        tasks 1 first 0 1 '"prefer":["n0"]'
        for node in 1 2 3; do tasks 1 long 0 9 "\"prefer\":[\"n$node\"]"; done
        tasks 1 far 0.1 1 '"prefer":["n3"]'
        tasks 1 near 0.2 1 '"prefer":["n1"]'
        tasks 1 here 0.3 1 '"prefer":["n0"]'
    } >t
    same "$(for job in here near far; do starts $job --scheduler greedy --nodes 4 --slots 1 --racks 2; done | xargs)" 'n0@1 n0@2 n0@3'
}

@test "greedy gives new tasks their own nodes before it gives any a neighbour's" {
    { tasks 2 a 0 1 '"prefer":["n2"]' && tasks 1 b 0 1 '"prefer":["n3"]'; } >t
    same "$(starts a --scheduler greedy --nodes 6 --slots 1 --racks 2)" 'n0@0 n2@0'
    same "$(starts b --scheduler greedy --nodes 6 --slots 1 --racks 2)" 'n3@0'
}

@test "a late job waits for all of a big one, for a free slot, or not at all" {
    { tasks 12 big 0 10 && tasks 2 small 1 1; } >t
    cluster=(--scheduler greedy --nodes 1 --slots 4)
    same "$(starts small "${cluster[@]}")" 'n0@30 n0@30'
    same "$(starts small "${cluster[@]}" --fair)" 'n0@10 n0@10'
    same "$(starts small "${cluster[@]}" --preempt)" 'n0@1 n0@1'
    same "$(sim '.preemption | [.kills, .lost_s]' t "${cluster[@]}" --preempt)" '[2,2]'
    same "$(sim 'del(.settings)' t "${cluster[@]}" --preempt)" "$(sim 'del(.settings)' t "${cluster[@]}" --preempt --fair)"
}

@test "preemption kills the newest tasks, and none for a slot that does not divide" {
    { tasks 2 a 0 10 && tasks 1 a 3 10 && tasks 5 b 4 10; } >t
    same "$(sim '.preemption | [.kills, .lost_s]' t --scheduler greedy --nodes 3 --slots 1 --preempt)" '[1,1]'
    { tasks 1 a 0 10 && tasks 1 b 0 10 && tasks 1 c 1 10; } >t
    same "$(sim .preemption.kills t --scheduler greedy --nodes 2 --slots 1 --preempt)" 0
}

@test "preemption kills only a task whose memory makes room" {
    echo '{"racks":[{"nodes":[{"slots":3,"memory_bytes":100}]}]}' >cluster
    { tasks 1 a 0 10 '"memory":10' && tasks 1 a 1 10 '"memory":80' && tasks 1 a 2 10 '"memory":10'; } >running
    { cat running && tasks 1 b 4 1 '"memory":50'; } >t
    same "$(sim '.preemption | [.kills, .lost_s]' t --scheduler greedy --cluster cluster --preempt)" '[1,3]'
    { cat running && tasks 1 b 4 1 '"memory":95'; } >t
    same "$(sim .preemption.kills t --scheduler greedy --cluster cluster --preempt)" 0
}

@test "fairness rises from greedy to --fair to --preempt" {
    { tasks 200 big 0 10 && for i in 1 2 3 4 5 6; do tasks 4 "small$i" $((i * 7)) 3; done; } >t
    fairness() { sim .fairness t --scheduler greedy --nodes 5 "$@"; }
    holds "$(fairness) + 0.1 < $(fairness --fair) and $(fairness --fair) + 0.01 < $(fairness --preempt)"
    same "$(fairness --preempt)" 1
}

@test "coarse keeps a job's nodes until its last task ends" {
    { tasks 1 a 0 9 && tasks 2 a 0 1 && tasks 1 b 2 1; } >t
    same "$(starts b --scheduler coarse --nodes 2 --slots 2 --job-nodes 2)" 'n0@9'
    same "$(starts a --scheduler coarse --nodes 2 --slots 2 --job-nodes 1)" 'n0@0 n0@0 n0@1'
    same "$(starts b --scheduler coarse --nodes 2 --slots 2 --job-nodes 1)" 'n1@2'
}

@test "coarse gives a job a quarter of the nodes, those with most of its data" {
    { tasks 1 a 0 1 '"prefer":["n1"]' && tasks 2 a 0 1 '"prefer":["n4"]' && tasks 3 a 0 1 '"prefer":["n6"]'; } >t
    same "$(starts a --scheduler coarse --nodes 8 --slots 3)" 'n4@0 n4@0 n4@0 n6@0 n6@0 n6@0'
    same "$(starts a --scheduler coarse --nodes 8 --slots 1)" 'n4@0 n6@0 n4@1 n6@1 n4@2 n6@2'
}

@test "coarse gathers nodes for a gang, past its limit, and nothing overtakes it" {
    { tasks 1 a 0 5 && tasks 1 gang 1 1 '"cpus":7' && tasks 1 c 2 1; } >t
    same "$(logged start_s t --scheduler coarse --nodes 4 --slots 2)" '[0,6,5]'
}

@test "delay waits for a task's node, then takes its rack, then any" {
    cluster=(--scheduler delay --nodes 4 --slots 1 --racks 2 --epoch 1 --node-skips 6 --rack-skips 4)
    { tasks 1 a 0 2.5 '"prefer":["n0"]' && tasks 1 b 0 1 '"prefer":["n0"]'; } >t
    same "$(starts b "${cluster[@]}")" n0@2.5
    # Three idle nodes ask each second.
    { tasks 1 a 0 99 '"prefer":["n0"]' && tasks 1 b 0 1 '"prefer":["n0"]'; } >t
    same "$(starts b "${cluster[@]}")" n1@3
    # Two do, so the eleventh offer comes in the sixth second.
    { tasks 1 a 0 99 '"prefer":["n0"]' && tasks 1 a 0 99 '"prefer":["n1"]' && tasks 1 b 0.5 1 '"prefer":["n0"]'; } >t
    same "$(starts b "${cluster[@]}")" n2@6.5
    same "$(sim .counters.skips t "${cluster[@]}")" 10
}

@test "delay offers a slot to the job that runs the fewest tasks" {
    { tasks 1 big 0 1 && tasks 9 big 0 5 && tasks 1 small 0.5 1; } >t
    same "$(starts small --scheduler delay --nodes 1 --slots 3)" n0@1
}

@test "delay spreads a job whose data is all on one node" {
    tasks 400 a 0 1 '"prefer":["n0"]' >t
    holds "$(sim .makespan_s t --scheduler delay) < 8"
}

@test "delay puts over 90% of small jobs' tasks on their data, at any time scale, and greedy fewer" {
    for shape in 2,exp:5ms,4 5,exp:60s,4 3,exp:1s,1; do
        IFS=, read -r size duration slots <<<"$shape"
        trace-replay gen --tasks 5000 --rate 1 --duration "$duration" --job-size "$size" --data-nodes 40 --replicas 3 >t
        on_data() { sim .locality.node t --nodes 40 --slots "$slots" --racks 4 --load 0.8 --scheduler "$1"; }
        holds "$(on_data delay) > 0.9 and $(on_data greedy) < 0.9"
    done
}

@test "a task with only an object goes where the object hashes" {
    for second in 0 2 4 6; do tasks 1 "j$second" $second 1 '"object":"x"'; done >t
    for name in greedy coarse delay; do
        same "$(sim .locality.node t --scheduler $name --storage 1ms)" 0.75
    done
}

@test "each honours memory, and starts a small task behind one that does not fit" {
    echo '{"racks":[{"nodes":[{"slots":4,"memory_bytes":100}]}]}' >cluster
    { tasks 2 a 0 2 '"memory":60' && tasks 1 a 0 1 '"memory":30'; } >t
    for policy in "${POLICIES[@]}"; do
        # shellcheck disable=SC2086
        same "$(starts a --cluster cluster --scheduler $policy)" 'n0@0 n0@0 n0@2'
    done
}

@test "each uses new nodes, and copes with a warm-up, dependencies and tasks of no duration" {
    { tasks 1 a 0 10 && tasks 1 b 1 0 '"prefer":["n1"]' && tasks 1 c 1 1 '"after":["b"]'; } >t
    for policy in "${POLICIES[@]}"; do
        # shellcheck disable=SC2086
        same "$(logged start_s t --nodes 1 --slots 1 --grow-at 3 --grow-to 2 --warmup --scheduler $policy)" '[0,3,3]'
    done
}

# placed ARGUMENT...: where each task of the snapshot in s goes, and how many are killed.
placed() {
    trace-replay place s --json "$@" 2>/dev/null | jq -r '[(.placed | sort_by(.given.job, .node)[] | "\(.given.job):\(.node)"), (.kill | length)] | join(" ")'
}

@test "in a snapshot every task with room is placed, those on their data first" {
    echo '{"cluster":{"node":{"slots":1},"racks":[{"nodes":2},{"nodes":3}]},"asleep":["n4"],
        "running":[{"job":"a","node":"n0"}],
        "waiting":[{"job":"b","prefer":["n0"]},{"job":"c","prefer":["n2"]},{"job":"d","prefer":["n1"]},{"job":"e"}]}' >s
    same "$(placed --scheduler delay)" 'b:n3 c:n2 d:n1 0'
    same "$(placed --scheduler greedy)" 'b:n3 c:n2 d:n1 0'
}

@test "in a snapshot the running tasks count toward a job's share, and hold its nodes" {
    echo '{"cluster":{"node":{"slots":2},"racks":[{"nodes":2}]},
        "running":[{"job":"a","node":"n0","ran_s":9},{"job":"a","node":"n0","ran_s":1},{"job":"a","node":"n1","ran_s":5}],
        "waiting":[{"job":"a"},{"job":"b"},{"job":"b"}]}' >s
    same "$(placed --scheduler greedy)" 'a:n1 0'
    same "$(placed --scheduler greedy --fair)" 'b:n1 0'
    same "$(placed --scheduler greedy --preempt)" 'b:n0 b:n1 1'
    same "$(placed --scheduler delay)" 'b:n1 0'
    same "$(placed --scheduler coarse)" 'a:n1 0'
}
