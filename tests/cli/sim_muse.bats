#!/usr/bin/env bats
# Muse. Unless a test says otherwise, a node draws 5 W asleep, 100 W idle and 250 W busy, and takes
# a minute to wake.

load ../support/common
load ../support/sim

MUSE=(--scheduler muse)
DAY=(--tasks 40k --duration exp:60 --rate 0.46 --swing 80% --users 4)
UTILITIES=$BATS_TEST_DIRNAME/../../examples/utilities.json

# cluster NODE...: in the file c.
cluster() {
    jq -s '{racks: [{nodes: .}]}' <<<"$*" >c
}

# least_peak FROM TO: the most that 20 usual nodes must have drawn, for the tasks in the file log.
least_peak() {
    jq -r --argjson from "$1" --argjson to "$2" 'select(.end_s > $from and .start_s < $to) |
        "\([.start_s, $from] | max) 1 \(.node)", "\(.end_s) -1 \(.node)"' log | sort -k1,1g -k2,2n |
        awk '{ was = busy[$3] > 0; busy[$3] += $2; watts += 37.5 * $2 + 95 * ((busy[$3] > 0) - was)
               if (watts > most) most = watts } END { print most + 100 }'
}

@test "tasks crowd onto one node, and the others sleep at the first look" {
    rows job,submit_s,duration_s a,0,3600 b,0,3600
    same "$(logged node t "${MUSE[@]}" --nodes 3)" '["n0","n0"]'
    same "$(sim '[.energy.computing_j, .counters.sleeps, .counters.wakeups, .muse.cap_peak_w]' t "${MUSE[@]}" --nodes 3)" \
        "[$((175 * 3600 + 2 * (100 * 60 + 5 * 3540))),2,0,null]"
    near "$(sim .muse.utility t "${MUSE[@]}")" '3 | log2' 1e-8
}

@test "--target sets how many nodes stay awake, and --epoch when they are counted" {
    rows job,submit_s,duration_s,cpus a,0,600,8
    same "$(sim .counters.sleeps t "${MUSE[@]}" --target 100%)" 18
    same "$(sim .counters.sleeps t "${MUSE[@]}")" 17
    same "$(sim .counters.sleeps t "${MUSE[@]}" --target 25%)" 12
    same "$(sim .counters.sleeps t "${MUSE[@]}" --epoch 11m)" 0
}

@test "a gang waits for the next look, and then for its nodes to wake" {
    rows job,submit_s,duration_s,cpus a,0,1,1 b,10000,5,12
    same "$(logged start_s t "${MUSE[@]}")" '[0,10080]'
    same "$(logged start_s t "${MUSE[@]}" --epoch 7)" '[0,10063]'
}

@test "bursts that come again within ten epochs wake the nodes once" {
    bursts() {
        rows job,submit_s,duration_s,cpus a,0,1,1
        for i in {1..9}; do echo "b$i,$((i * $1)),100,8"; done >>t
        sim .counters.wakeups t "${MUSE[@]}" --nodes 2
    }
    same "$(bursts 500)" 1
    same "$(bursts 2000)" 9
}

@test "the efficient node is filled first and sleeps last, and memory wakes the one that has it" {
    cluster '{"name": "old", "busy_w": 400, "memory_bytes": 8e9}' '{"name": "new", "memory_bytes": 1e9}'
    rows job,submit_s,duration_s,memory a,0,1,0 b,1000,1,0 c,2000,1,4e9
    same "$(logged node t "${MUSE[@]}" --cluster c)" '["new","new","old"]'
    same "$(logged start_s t "${MUSE[@]}" --cluster c)" '[0,1000,2100]'
}

@test "slots go to the highest marginal utility" {
    trace-replay gen --tasks 300 --job-size 100 --users 3 --duration 1h --rate 1 | jq -c '.submit_s = 0' >t
    first() {
        trace-replay sim t "${MUSE[@]}" "$@" --task-log log >/dev/null
        jq -sc 'map(select(.start_s == 0)) | group_by(.job) | map(length)' log
    }
    same "$(first --nodes 15)" '[20,20,20]'
    # The slopes are 10 and then 2 for u0, 3 for u1, and 1 and then 0.5 for the rest.
    same "$(first --nodes 5 --utilities "$UTILITIES")" '[16,4]'
    same "$(first --nodes 13 --utilities "$UTILITIES")" '[20,32]'
    same "$(first --nodes 18 --utilities "$UTILITIES")" '[32,32,8]'
}

@test "a browndown kills the least valuable task, which runs again once there is power" {
    rows job,submit_s,duration_s,user a,0,3600,u1 b,0,3600,other c,0,3600,u0
    options=(t "${MUSE[@]}" --nodes 3 --slots 1 --utilities "$UTILITIES" --cap-from 30m --cap-for 1h)
    same "$(logged start_s "${options[@]}" --power-cap 505)" '[0,3600,0]'
    same "$(sim '[.muse[], .preemption[]]' "${options[@]}" --power-cap 505)" '[14.5,505,1,1800]'
    same "$(logged start_s "${options[@]}" --power-cap 504)" '[3600,5400,0]'
}

@test "a browndown spares a task whose death would not be needed" {
    cluster '{"slots": 1, "idle_w": 10, "busy_w": 20}' '{"slots": 1}'
    rows job,submit_s,duration_s,user a,0,100,other b,1,100,u0
    same "$(logged start_s t "${MUSE[@]}" --cluster c --utilities "$UTILITIES" --power-cap 100 --cap-from 10 --cap-for 200)" '[0,100]'
}

@test "a task that is too wide for a cap waits for its end and holds up no other, or is an error" {
    rows job,submit_s,duration_s,cpus wide,0,1,8 xs,0,1,1
    same "$(logged start_s t "${MUSE[@]}" --nodes 2 --power-cap 499 --cap-for 100)" '[180,0]'
    same "$(logged start_s t "${MUSE[@]}" --nodes 2 --power-cap 500)" '[0,1]'
    fails 2 '"wide"} can never run under a cap of 499 W: with it alone, the nodes draw 500 W' \
        trace-replay sim t "${MUSE[@]}" --nodes 2 --power-cap 499
    fails 2 'draw 100 W when all sleep' trace-replay sim t "${MUSE[@]}" --power-cap 99
}

@test "under a tight cap, a task gets the one node that it can afford" {
    cluster '{"slots": 3, "busy_w": 150}' '{"name": "whole", "busy_w": 220}'
    rows job,submit_s,duration_s,cpus a,0,1,1 b,1000,1,4
    same "$(logged node t "${MUSE[@]}" --cluster c --power-cap 225)" '["n0","whole"]'
    same "$(sim .peak_w t "${MUSE[@]}" --cluster c --power-cap 225)" 225
}

@test "on a daily load curve it saves energy, and tasks hardly wait" {
    holds "$(sim .energy.total_j "${DAY[@]}" "${MUSE[@]}") < 0.8 * $(sim .energy.total_j "${DAY[@]}")"
    same "$(sim '[.wait_s.mean < 1, .counters.wakeups < 3 * .nodes]' "${DAY[@]}" "${MUSE[@]}")" '[true,true]'
}

@test "on a daily load curve it keeps to a cap, and uses it" {
    trace-replay sim "${DAY[@]}" "${MUSE[@]}" --task-log log >/dev/null
    holds "$(least_peak 14400 18000) > 3500"
    peak=$(sim .muse.cap_peak_w "${DAY[@]}" "${MUSE[@]}" --power-cap 2000 --cap-from 4h --cap-for 1h --task-log log)
    holds "$(least_peak 14400 18000) | . > 1900 and . <= $peak and $peak <= 2000"
}

@test "a cap holds through a warm-up and growth" {
    same "$(sim '[.tasks, .peak_w <= 1500, .peak_w > 1400, .peak_w == .muse.cap_peak_w]' "${DAY[@]}" --head 3000 "${MUSE[@]}" \
        --power-cap 1500 --nodes 4 --grow-at 30% --grow-to 40 --warmup)" '[3000,true,true,true]'
}

@test "utilities are checked" {
    rows job,submit_s,duration_s a,0,1
    refused() {
        echo "$2" >u
        fails 2 "$1" trace-replay sim t "${MUSE[@]}" --utilities u
    }
    point='{"slots": 2, "utility_per_h": 2}'
    refused "u: user 'ann': point 2: the function is not concave" '{"users": {"ann": ['"$point"', {"slots": 3, "utility_per_h": 4}]}}'
    refused 'default: point 2: slots must rise' '{"default": ['"$point, $point"']}'
    refused 'must not fall' '{"default": ['"$point"', {"slots": 3, "utility_per_h": 1}]}'
    refused 'needs both' '{"default": [{"slots": 3}]}'
    refused 'a list of points' '{"default": []}'
    refused 'users must be an object' '{"users": []}'
    refused "'user' is not one of" '{"user": {}}'
    refused 'trace-utilities/1' '{"format": "trace-cluster/1"}'
}

@test "utilities that name none of the users are told of" {
    echo '{"users": {"ann": [{"slots": 1, "utility_per_h": 1}]}}' >u
    rows job,submit_s,duration_s,user a,0,1,Ann b,0,1,bob
    fails 0 't: --utilities names none of its users' trace-replay sim t --scheduler muse --utilities u
    fails 0 'names none of its users' trace-replay place - --scheduler muse --utilities u <<<'{"shell": "x"}'
    echo c,0,1,ann >>t
    same "$(sim .counters.with_utility t --scheduler muse --utilities u)" 1
    [ ! -s "$BATS_TEST_TMPDIR/warnings" ]
}
