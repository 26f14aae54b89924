#!/usr/bin/env bats
# Described clusters, and the fairness, energy and heat of a run, worked by hand.

load ../support/common
load ../support/sim

# described JSON: a cluster, in the file c.
described() {
    echo "$1" >c
}

@test "energy is idle power throughout, and the rest while slots are busy" {
    rows job,submit_s,duration_s a,0,100 b,50,10
    described '{"node":{"slots":2,"idle_w":100,"busy_w":300},"racks":[{"nodes":1}]}'
    same "$(sim '[.energy.computing_j, .peak_w]' t --cluster c)" '[21000,300]'
    same "$(sim '[.energy.computing_j, .peak_w]' t --cluster c --warmup)" '[21000,300]'
    # A node that joins draws from then on.
    same "$(sim .energy.computing_j t --nodes 1 --slots 2 --grow-at 80 --grow-to 2)" $((100 * 100 + 75 * 110 + 100 * 20))
    # The slot that a gang holds while it waits for the other is idle.
    rows job,submit_s,duration_s,cpus a,0,100,1 b,0,10,2
    same "$(sim .energy.computing_j t --cluster c)" $((100 * 110 + 100 * 120))
}

@test "heat goes by the matrix, and cooling by how warm the supply may be" {
    rows job,submit_s,duration_s a,0,600
    described '{"node":{"slots":1,"idle_w":100,"busy_w":200},"racks":[{"nodes":2}],"supply_c":18,"redline_c":27,
        "recirculation_c_per_w":[[0,0.01],[0.03,0.01]]}'
    # The second inlet rises by 6 + 1 degrees, so the supply may have 20. Cooling then moves 3.194 W for each.
    same "$(sim .peak_inlet_c t --cluster c)" 25
    near "$(sim .energy.cooling_j t --cluster c)" '300 * 600 / 3.194' 1e-6
    # The air follows the mean of a minute.
    rows job,submit_s,duration_s a,0,30 b,6000,0
    same "$(sim .peak_inlet_c t --cluster c)" 23.5
}

@test "fairness is the share of N / J that jobs held while tasks waited" {
    # For 10 s, b is owed two of the four slots and has none.
    rows job,submit_s,duration_s a,0,10{,,,} b,0,10{,}
    same "$(sim .fairness t --nodes 1)" 0.5
    # A job is owed no more than it asks for.
    rows job,submit_s,duration_s a,0,10{,,,} b,0,10
    near "$(sim .fairness t --nodes 1)" '2 / 3' 1e-6
    rows job,submit_s,duration_s {a..z},0,10
    same "$(sim .fairness t --nodes 1)" 1
}

@test "a task away from its data pays the cluster's bandwidth, and only another rack's bytes count" {
    rows job,submit_s,duration_s,input_bytes,prefer {a..c},0,100,125000000,n0
    described '{"node":{"slots":1},"racks":[{"nodes":["x","y"]},{"nodes":["z"]}],"remote_bandwidth_bps":1e8}'
    same "$(logged 'node, .storage_s' t --cluster c)" '["x",0,"y",1,"z",10]'
    same "$(logged storage_s t --cluster c --remote-bandwidth 250M)" '[0,1,4]'
    same "$(sim .cross_rack_bytes t --cluster c)" 125000000
    has "$(trace-replay sim t --cluster c | xargs)" 'across racks 125 MB fairness 100%'
}

@test "every scheduler fills the slots of unequal nodes, and no more" {
    described '{"racks":[{"nodes":[{"slots":1},{"slots":5}]},{"slots":2,"nodes":3}]}'
    for scheduler in "${SCHEDULERS[@]}"; do
        trace-replay sim --tasks 600 --duration 1 --rate 1M --cluster c --scheduler "$scheduler" --task-log log >summary 2>&1
        same "$(jq -sc 'map(select(.start_s < 0.9)) | group_by(.node) | map(length)' log)" '[1,5,2,2,2]'
    done
    has "$(xargs <summary)" '5 nodes, 12 slots in all'
    rows job,submit_s,duration_s,cpus a,0,1,12 b,0,1,12
    for scheduler in falcon centralized decentralized; do
        same "$(sim '[.makespan_s, .utilization | . * 1000 | round]' t --cluster c --scheduler $scheduler)" '[2000,1000]'
    done
}

@test "the example, and a description stored in format 1, are read whole" {
    rows job,submit_s,duration_s a,0,1
    for file in "$ROOT/examples/cluster.json" "$ROOT/tests/cli/stored/cluster-1.json"; do
        same "$(sim '[.nodes, .slots, .total_slots, .peak_w]' t --cluster "$file")" '[11,32,112,1426.25]'
    done
}

@test "a bad description is named" {
    rows job,submit_s,duration_s a,0,1
    while IFS='|' read -r text complaint; do
        described "$text"
        fails 2 "$complaint" trace-replay sim t --cluster c
    done <<'END'
{}|c: racks must be a list
{"racks":[{"nodes":0}]}|racks[0]: nodes must be a count
{"racks":[{"nodes":[{"slot":2}]}]}|racks[0]: nodes[0]: 'slot' is not one of slots,
{"racks":[{"nodes":["a"]},{"nodes":["a"]}]}|the name 'a' is used twice
{"racks":[{"nodes":[{"name":"a","count":2}]}]}|excludes count
{"racks":[{"nodes":1,"slots":1.5}]}|slots must be a whole number
{"racks":[{"nodes":2000000}]}|over a million nodes
{"node":{"idle_w":300},"racks":[{"nodes":1}]}|are 5, 300 and 250
{"racks":[{"nodes":1},{"nodes":1,"memory_bytes":9}]}|only one has memory_bytes
{"racks":[{"nodes":2}],"recirculation_c_per_w":[[0,0]]}|it has 1 rows, and there are 2 nodes
{"racks":[{"nodes":2}],"recirculation_c_per_w":[[0,0],[0]]}|the row of n1 has 1 numbers
{"racks":[{"nodes":2}],"recirculation_c_per_w":[[0,-1],[0,0]]}|the row of n0, at n1,
{"format":"trace-cluster/2"}|trace-cluster/2
END
    described '{"racks":[{"nodes":2}]}'
    fails 2 'excludes --nodes' trace-replay sim t --cluster c --nodes 3
    fails 2 'excludes --slots' trace-replay sim t --cluster c --slots 4
    fails 2 'excludes --racks' trace-replay sweep t --cluster c --racks 1
    fails 2 'is an input too' trace-replay sim t --cluster c -o c
    fails 2 'is an input too' trace-replay sweep t --cluster c --html c
    fails 2 'falcon cannot take --fair' trace-replay sim t --fair
}

@test "a report compares costs, and a sweep sees that a description has changed" {
    rows job,submit_s,duration_s a,0,3600
    described '{"racks":[{"nodes":1,"idle_w":100,"busy_w":250}]}'
    has "$(trace-replay sweep t --cluster c --scheduler falcon -o results | xargs)" 'falcon 100% 138 Wh'
    described '{"racks":[{"nodes":2,"idle_w":100,"busy_w":250}]}'
    has "$(trace-replay sweep t --cluster c --scheduler falcon -o results --resume | xargs)" '238 Wh'
    same "$(trace-replay report results --json | jq '.runs[-1].energy.computing_j')" 855000
}

@test "nodes that have not come yet do not cool the room" {
    work=(--tasks 500 --duration exp:10s --load 0.8 --racks 2)
    for scheduler in falcon thermal-lp; do
        same "$(sim '[.peak_inlet_c, .energy]' "${work[@]}" --scheduler $scheduler --grow-at 100h --grow-to 200)" \
            "$(sim '[.peak_inlet_c, .energy]' "${work[@]}" --scheduler $scheduler)"
    done
}

@test "a sweep leaves out a run that turns out to be impossible, and reports the others" {
    rows job,submit_s,duration_s,cpus a,0,1,6
    fails 0 'left out: overbook, as t: the task {"job":"a"} fits no node' \
        trace-replay sweep t --nodes 2,3 --scheduler overbook,muse -o results --html page
    same "$(jq -r .scheduler results | xargs)" 'muse muse'
    same "$(grep -c 'fits no node' page)" 1
    fails 1 'nothing could be run' trace-replay sweep t --nodes 2 --scheduler muse --power-cap 1,150
}

@test "one huge node among many small ones costs only its slots" {
    echo '{"racks": [{"nodes": [{"slots": 100000}, {"count": 50000, "slots": 1}]}]}' >c
    rows job,submit_s,duration_s a,0,1 b,0,1
    same "$(sim '[.total_slots, .makespan_s < 1.1]' t --cluster c --scheduler r2p2)" '[150000,true]'
}

@test "a count may have a point, and null leaves a key out" {
    echo '{"node": null, "racks": [{"name": null, "nodes": 3.0}, {"nodes": [{"name": null}]}],
        "recirculation_c_per_w": null}' >c
    rows job,submit_s,duration_s a,0,1
    same "$(sim .total_slots t --cluster c)" 16
}
