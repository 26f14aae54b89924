#!/usr/bin/env bats
# Overbooking, and the distributions that it goes by.

load ../support/common
load ../support/sim

# A task uses 1 cpu, but 2 for a tenth of the time.
SPIKY='{"default": {"cpus": [[1, 9], [2, 1]]}}'

# cluster NODE...: in the file c.
cluster() {
    jq -s '{racks: [{nodes: .}]}' <<<"$*" >c
}

# packed FILTER ARGUMENT...: as sim, with the distributions of the file u.
packed() {
    sim "$@" --scheduler overbook --usage u
}

@test "a node takes tasks while the chance of overload is within the tolerance" {
    echo "$SPIKY" >u
    at() {
        packed '[.makespan_s, .overbook.highest_chance, .counters.overbooked]' \
            --tasks 60 --job-size 60 --rate 1 --duration 1 --nodes 1 --slots 6 --tolerance "$1"
    }
    # 4 tasks pass 6 cpus if 3 spike, and 5 if 2 do. The means of 6 do not fit.
    same "$(at 0)" '[20,0,0]'
    same "$(at 0.0036)" '[20,0,0]'
    same "$(at 0.0037)" '[15,0.0037,15]'
    same "$(at 9%)" '[12,0.08146,24]'
    same "$(at 100%)" '[12,0.08146,24]'
}

@test "the overload observed is the one predicted, whatever the epoch" {
    echo "$SPIKY" >u
    flood=(--tasks 5000 --job-size 5000 --rate 1 --nodes 1 --slots 6 --tolerance 9%)
    near "$(packed .overload "${flood[@]}" --duration 1ms)" 0.08146 0.1
    near "$(packed .overload "${flood[@]}" --duration 1000s)" 0.08146 0.1
    near "$(packed .overload "${flood[@]}" --duration 1 --epoch 20ms)" 0.08146 0.1
    # With one draw for each task, five of them overload their node for all the time or for none.
    for seed in 1 2 3 4 5 6 7 8; do
        holds "$(packed .overload "${flood[@]}" --head 5 --duration 1 --epoch 1 --seed $seed) | IN(0, 1)"
    done
}

@test "overload stays within the tolerance, and overbooking shortens the run" {
    cp "$ROOT/examples/usage.json" u
    cluster '{"slots": 8, "memory_bytes": 16e9, "count": 2}' '{"slots": 6, "memory_bytes": 8e9}'
    trace-replay gen --tasks 600 --rate 50 --duration exp:1 |
        jq -c '.cpus = 1 + input_line_number % 3 | .memory = 1e9 * (1 + input_line_number % 4)' >t
    figures='{overload, overbook, makespan_s}'
    for fit in best worst; do
        # The tolerance bounds an expectation, so it takes many draws to show.
        run=(t --cluster c --epoch 10ms --fit "$fit")
        safe=$(packed "$figures" "${run[@]}" --tolerance 0)
        holds "$safe | .overload == 0 and .overbook.highest_chance == 0"
        for tolerance in 0.01 0.05 0.2; do
            for seed in 1 2 3; do
                holds "$(packed "$figures" "${run[@]}" --tolerance $tolerance --seed $seed) |
                    0 < .overload and .overload <= .overbook.worst_node_overload and
                    .overload <= $tolerance and .overbook.highest_chance <= $tolerance and
                    .makespan_s < 0.8 * $safe.makespan_s"
            done
        done
    done
}

@test "the seed decides the draws, and a warm-up does not count" {
    echo "$SPIKY" >u
    run=(--tasks 50 --job-size 50 --rate 1 --duration 1 --nodes 1 --slots 6 --tolerance 9%)
    first=$(packed '[.overload, .counters]' "${run[@]}")
    same "$(packed '[.overload, .counters]' "${run[@]}" --warmup)" "$first"
    holds "$(packed '[.overload, .counters]' "${run[@]}" --seed 2) != $first"
    # Only the warm-up, before the cluster grows, has to overbook.
    rows job,submit_s,duration_s z,0,0 {a,b,c,d,e},2,100
    grown=(t --nodes 1 --slots 6 --tolerance 9% --fit worst --grow-at 1 --grow-to 2 --warmup)
    same "$(packed '[.overload, .overbook.highest_chance]' "${grown[@]}")" '[0,0]'
}

@test "power follows what tasks use" {
    echo '{"default": {"cpus_of_request": 0.25}}' >u
    rows job,submit_s,duration_s,cpus a,0,10,4 b,0,10,4
    same "$(packed '[.makespan_s, .peak_w]' t --nodes 1 --slots 4)" '[10,175]'
}

@test "best fit takes the fuller node, and worst fit the emptier" {
    rows job,submit_s,duration_s,cpus a,0,9,2 b,1,9,0.5 c,2,9,2
    same "$(logged node t --scheduler overbook --nodes 2)" '["n0","n0","n1"]'
    same "$(logged node t --scheduler overbook --nodes 2 --fit worst)" '["n0","n1","n1"]'
}

@test "the task that fewest nodes would take goes first" {
    cluster '{"slots": 2, "memory_bytes": 8e9}' '{"slots": 4, "memory_bytes": 2e9}'
    rows job,submit_s,duration_s,cpus,memory a,0,1,2,0 b,0,1,1,4e9
    same "$(logged node t --scheduler overbook --cluster c)" '["n1","n0"]'
}

@test "a stream of small tasks does not starve a large one" {
    { lines job,submit_s,duration_s,cpus large,0.5,1,4 && seq -f small,%g,2.5,1 0 999; } >t
    # It lets 64 pass. The last of them comes at 64 s.
    same "$(logged start_s t --scheduler overbook --nodes 1 | jq '.[0]')" 66.5
}

@test "more kinds of task than are in view all start" {
    { lines job,submit_s,duration_s,cpus && seq -f a,0,1,%g 2.001 0.001 2.4; } >t
    same "$(sim '[.tasks, .makespan_s]' t --scheduler overbook --nodes 2)" '[400,200]'
}

@test "a distribution goes by job, else by user, else by default, for each resource" {
    cluster '{"slots": 8, "memory_bytes": 1000}'
    rows job,user,submit_s,duration_s,cpus,memory j,ann,0,1,8,100{,,,,,,,}
    takes() { echo "$1" >u && packed '[.makespan_s, .counters.without_usage]' t --cluster c; }
    same "$(takes '{"jobs": {"other": {"cpus": 1}}}')" '[8,8]'
    rest='"default": {"cpus_of_request": 0.5}'
    same "$(takes "{$rest}")" '[4,0]'
    rest+=', "users": {"ann": {"cpus": 2}}'
    same "$(takes "{$rest}")" '[2,0]'
    same "$(takes "{$rest, \"jobs\": {\"j\": {\"cpus\": 1}}}")" '[1,0]'
    same "$(takes "{$rest, \"jobs\": {\"j\": {\"memory\": 300}}}")" '[3,0]'
    same "$(takes "{$rest, \"jobs\": {\"j\": {\"memory\": 0.5}}}")" '[4,0]'
}

@test "a task that would overload any node by itself is named" {
    echo '{"jobs": {"b": {"cpus": [[1, 9], [5, 1]]}}}' >u
    rows job,submit_s,duration_s a,0,1 b,0,1
    fails 2 'the task {"job":"b"} fits no node within --tolerance' \
        trace-replay sim t --scheduler overbook --usage u
    same "$(packed .tasks t --tolerance 10%)" 2
}

@test "a fault in the distributions is named" {
    rows job,submit_s,duration_s a,0,1
    refused() { echo "$1" >u && fails 2 "$2" trace-replay sim t --scheduler overbook --usage u; }
    refused '{"jobs": {"a": {"cpu": 1}}}' "u: job 'a': 'cpu' is not one of cpus, memory"
    refused '{"users": {"x": {"cpus": [[1, 1], [2]]}}}' "user 'x': cpus: item 2 must be [amount, weight]"
    refused '{"default": {"memory": [[1, 0]]}}' 'default: memory: no amount has a weight above 0'
    refused '{"default": {"cpus": -1}}' 'cpus: it must be a number'
    refused '{"default": {"cpus": 1, "cpus_of_request": 1}}' 'and not both'
    refused '{"jobs": []}' 'jobs must be an object'
    refused '{"format": "trace-usage/2"}' 'upgrade'
    refused $'job,cpus\na,1\na,lots' 'u:3: an amount of cpus or memory is not a number'
}

@test "usage counts samples by job and by user, from CSV and from JSON Lines" {
    lines job,user,cpus,memory a,ann,0.5,17179869184 a,ann,0, a,ann,0.5, ,ann,2, ,,3, b,,, >s
    fails 0 's:7: left out 1 row: it has neither' trace-replay usage s
    expected='{"format":"trace-usage/1","jobs":{"a":{"cpus":[[0,1],[0.5,2]],"memory":[[17179869184,1]]}},'
    expected+='"users":{"ann":{"cpus":[[0,1],[0.5,2],[2,1]],"memory":[[17179869184,1]]}},'
    expected+='"default":{"cpus":[[3,1]]}}'
    same "$(printed)" "$expected"
    same "$(trace-replay usage s --by user | jq -c '[.jobs, (.users | keys)]')" '[{},["ann"]]'
    same "$(trace-replay usage s --by all | jq -c .default.cpus)" '[[0,1],[0.5,2],[2,1],[3,1]]'
    same "$(echo '{"user":"x","cpus":0}' | trace-replay usage - | jq -c .users)" '{"x":{"cpus":[[0,1]]}}'
    fails 2 'without --strict' trace-replay usage s --strict
    fails 2 'is the input too' trace-replay usage s -o s
    rows job,submit_s,duration_s a,0,1
    fails 2 'no row has' trace-replay usage t
}

@test "many different samples are rounded up into bands, which keep the peak apart" {
    { echo cpus && seq 1600; } | trace-replay usage - >u
    same "$(jq -c '.default.cpus | [.[0], .[14:][]]' u)" \
        '[[100,100],[1500,100],[1550,50],[1575,25],[1587,12],[1593,6],[1596,3],[1598,2],[1599,1],[1600,1]]'
}

@test "--usage takes what usage writes, or the samples themselves" {
    rows job,submit_s,duration_s,cpus a,0,1,1{,,,,,,,,} a,0,1,2
    trace-replay usage t -o u
    trace-replay convert t -o t.jsonl
    for file in u t t.jsonl; do
        same "$(sim .overbook.highest_chance t --scheduler overbook --nodes 1 --slots 6 --usage $file)" 0.0037
    done
}

@test "place counts the tasks that run, and reports only the chance" {
    echo "$SPIKY" >u
    jq -n '{cluster: {racks: [{nodes: [{slots: 6, count: 2}]}]}, asleep: ["n1"],
        running: [range(3) | {job: "r", node: "n0", ran_s: 5}], waiting: [range(3) | {job: "w"}]}' >s
    fails 1 'placed 1 of 3' trace-replay place s --scheduler overbook --usage u --json
    same "$(printed | jq -c '[.placed[].node, .overload, .overbook]')" '["n0",null,{"highest_chance":0.0037}]'
}

@test "samples for --usage may have a title, and no damaged row in its place" {
    rows job,submit_s,duration_s a,0,1
    lines '"Export, March",' '' job,cpus a,0.5 >csv
    lines 'Export of March' '{"job": "a", "cpus": 0.5}' >jsonl
    for samples in csv jsonl; do
        same "$(sim .counters.without_usage t --scheduler overbook --usage $samples)" 0
    done
    echo a,much >>csv
    fails 2 'csv:5: ' trace-replay sim t --scheduler overbook --usage csv
    sed -i '1a"job": "b", "cpus": 2}' jsonl
    fails 2 'to leave such rows out' trace-replay sim t --scheduler overbook --usage jsonl
}

@test "distributions with a misplaced key are refused, and not read as a sample" {
    rows job,submit_s,duration_s a,0,1
    echo '{"default": {"cpus": 0.5}, "memory": 0.1}' >u
    fails 2 "'memory' is not one of" trace-replay sim t --scheduler overbook --usage u
}

@test "distributions for --usage may come through a pipe" {
    rows job,submit_s,duration_s a,0,1
    same "$(sim .counters.without_usage t --scheduler overbook --usage <(echo '{"default": {"cpus": 0.5}}'))" 0
}
