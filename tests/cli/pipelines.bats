#!/usr/bin/env bats
# The examples that join one program to another. a2a_replan_script.bats runs replan.sh.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

example() {
    "$ROOT/examples/$1.sh" "${@:2}"
}

start_cluster() {
    start_switch "$@"
    start_executor 1 --node left
    start_executor 1 --node right
}

@test "a failure study runs a task for each failure that leaves the fabric whole" {
    start_cluster
    example failure-study --sft 2,2,4 >study
    # Two spines and eight cables, and five methods.
    same "$(head -n 1 study) $(wc -l <study)" 'failure,lower_bound,method,phases 51'
    counter_reaches dispatched 10
    # A leaf with one uplink sends 2 x 6 flows through it.
    same "$(grep '"optimal"' study | cut -d, -f2- | uniq -c | xargs)" '10 12,optimal,12'
    same "$(grep -F '"leaf3[4]"' study | cut -d, -f4)" \
        "$(a2a-plan compare --sft 2,2,4 --fail leaf3:spine1 --json | jq '.methods[].phases')"
}

@test "a failure study takes names as they are, and prints nothing if a task fails" {
    example failure-study "$ROOT/tests/cli/fabrics/odd.ibnetdiscover" >study
    grep -Fx '"MF0;spine 2:SX/U1",20,"optimal",20' study
    grep -Fx '"rack #3 leaf[5]",14,"optimal",14' study
    a2a-plan topo --sft 2,2,4 >fabric
    fails 2 'must be a file' example failure-study - <fabric
    fails 1 'failed' example failure-study /dev/stdin <fabric # a task has no stdin
    same "$(printed)" ''
}

@test "a sweep that is spread over executors gives the results of one that is not" {
    start_cluster
    trace-replay gen --tasks 200 --duration 1s --rate 10 -o "it's a trace"
    grid=("it's a trace" --nodes 2:4 --scheduler 'falcon,sparrow')
    has "$(example spread-sweep out wait=1s "${grid[@]}")" 'Use falcon on 3 nodes of 4 slots'
    counter_reaches dispatched 6
    same "$(jq -c . out/results.jsonl)" "$(trace-replay sweep "${grid[@]}" | jq -c 'del(.id)')"
    grep -q 'Use falcon on 3 nodes' out/report.html
    run -1 example spread-sweep out wait=1ns "it's a trace" --nodes 1 --scheduler falcon
}

@test "a job's log sizes a cluster, whatever the cluster that it ran on" {
    falcon-submit -j 1 --joblog ran --array 1-12 true
    has "$(example size-cluster ran 1h 1:3)" 'Use falcon on 1 node of'
    # As if each had taken a minute, one after another.
    awk -F'\t' -v OFS='\t' 'NR > 1 { $3 = 60 * NR; $4 = 60 } 1' ran >log
    has "$(example size-cluster log 150s 1:6 --slots 2)" 'Use falcon on 3 nodes of 2 slots'
    has "$(example size-cluster log 61s 1:6 --slots 2)" 'Use falcon on 6 nodes of 2 slots'
    run -1 example size-cluster log 59s 1:6 --slots 2
    fails 2 'absent' example size-cluster absent 1h 1:6
}

@test "circuits are planned for every byte that the switch carried during a job" {
    # Clients on this host all send from 127.0.0.1.
    start_cluster --listen 127.0.0.2:0
    RATE=1G NIGHT=1ms example capture-circuits out falcon-submit --function noop --count 100 >verdict
    falcon-swctl decode out/traffic.pcap >packets
    same "$(jq -s 'map(select(.op == "assign").tasks[].serial) | unique | length' packets)" 100
    # The bytes that each address sent to the other. Both fit in one day, at 8 ns a byte.
    sent=$(jq -sc 'map(select(.from[:9] != .to[:9])) | group_by(.from[:9]) | map(map(.size_bytes) | add)' packets)
    same "$(jq -c '[.labels, [.days[].from], .total_ns]' out/schedule.json)" \
        "[[\"127.0.0.1\",\"127.0.0.2\"],[[1,0]],$(jq '1e6 + 8 * max' <<<"$sent")]"
    grep -E "^bytes +$(jq add <<<"$sent")\$" verdict
    xmllint --noout out/days.svg
}

@test "no circuits are planned without a switch, or for a job that fails" {
    fails 3 'no switch runs' example capture-circuits out touch ran
    start_switch
    run -7 example capture-circuits out sh -c 'exit 7'
    same "$(echo * out/*)" 'out out/traffic.pcap'
    fails 1 'no packet went between two addresses' example capture-circuits out falcon-swctl status
}

@test "a plan's flows join every two hosts once, and never compete for a port" {
    a2a-plan plan --sft 2,2,4 --fail leaf0:spine0 -o plan
    example plan-flows plan 1000000 >flows
    same "$(ocs-sched demand flows | jq -c .bytes)" "$(jq -nc '[range(8) as $i | [range(8) | if . == $i then 0 else 1000000 end]]')"
    # Each has a whole port, which takes 800 us over a megabyte.
    same "$(ocs-sched sim flows --algo packet --json | jq -c '[.flows, .fct_s.mean, .fct_s.max]')" '[56,0.0008,0.0008]'
    # A shift is seven permutations, each a night and a day.
    a2a-plan plan --sft 2,2,4 --method shift | example plan-flows - 1000000 >flows
    same "$(ocs-sched sim flows --algo best --night 10us --json | jq .makespan_s)" 0.00567
    fails 2 'must be a whole number' example plan-flows plan 1MB
    head -n 3 plan >torn
    run --separate-stderr ! example plan-flows torn 1
    same "$output" ''
}
