#!/usr/bin/env bats
# Batch logs: backfilling, jobs over several nodes, and the log's own machine.

load ../support/common
load ../support/sim

# swf HEADER JOB...: a log in the file t. A job is its submission, wait, run time, cpus and limit.
swf() {
    {
        printf '%b\n' "$1"
        lines "${@:2}" | awk '{ print NR, $1, $2, $3, $4, -1, -1, $4, $5, -1, 1, 1, 1, -1, 1, -1, -1, -1 }'
    } >t
}

# batch KEYS ROW...: a log in the file t, whose jobs a, b and so on come together, for 100 s.
batch() {
    local names=({a..z}) all=() row
    for row in "${@:2}"; do all+=("${names[${#all[@]}]},0,100,100,$row"); done
    rows "job,submit_s,duration_s,requested_s,$1" "${all[@]}"
}

warnings() {
    trace-replay sim "$@" >result 2>said
    cat said
}

@test "a batch log is backfilled by default, and other traces are not" {
    swf '; MaxProcs: 8' '0 0 1000 6 1000' '5 995 200 8 200' '7 0 50 2 90'
    same "$(sim '[.scheduler, .nodes, .slots, .counters.backfilled, .unfit]' t)" '["backfill",8,1,1,0]'
    same "$(warnings t)" ''
    same "$(logged start_s t)" '[0,1000,7]'
    same "$(logged start_s t --scheduler conservative)" '[0,1000,7]'
    same "$(logged 'start_s | round' t --scheduler falcon)" '[0,1000,1200]'
    same "$(sim .scheduler t --packet-rate 1M)" '"falcon"'
    rows job,submit_s,duration_s a,0,1
    same "$(sim '[.scheduler, .nodes, .slots]' t)" '["falcon",20,4]'
    same "$(sim .scheduler t --whole-nodes)" '"backfill"'
    fails 2 '--reservations is for --scheduler conservative' trace-replay sim t --reservations 2
}

@test "the plan goes by requested times, or by a run time that is longer" {
    for scheduler in backfill conservative; do
        for third in '50 2 994|1200' '50 2 993|7' '994 2 10|1200'; do
            swf '; MaxProcs: 8' '0 0 1000 6 1000' '5 0 200 8 200' "7 0 ${third%|*}"
            same "$(logged start_s t --scheduler $scheduler)" "[0,1000,${third#*|}]"
        done
    done
}

@test "backfill protects the first waiting job, and conservative all of them" {
    swf '; MaxProcs: 4' '0 0 100 3 100' '1 0 100 2 100' '2 0 100 4 100' '3 0 300 1 300'
    same "$(logged start_s t)" '[0,100,303,3]'
    same "$(logged start_s t --scheduler conservative)" '[0,100,200,300]'
    same "$(logged start_s t --scheduler conservative --reservations 1)" '[0,100,303,3]'
    same "$(sim .counters.passed_unreserved t --scheduler conservative --reservations 1)" 1
}

@test "priorities count at their full range, also among jobs that come as another ends" {
    rows job,submit_s,duration_s,requested_s,priority a,0,10,10,0 b,1,10,10,100 c,2,10,10,4294967295 \
        d,3,10,10,90000 e,20,10,10,90001
    for scheduler in backfill conservative; do
        same "$(logged start_s t --nodes 1 --slots 1 --scheduler $scheduler)" '[0,40,10,30,20]'
    done
}

@test "a job takes cpus, memory and GPUs on each of its nodes" {
    node=(--nodes 2 --slots 8 --memory 64G --gpus 2)
    batch cpus,nodes 10,2 4,1 3,1
    same "$(logged start_s t "${node[@]}")" '[0,100,0]'
    batch cpus,nodes 11,2 3,1 2,1
    same "$(logged start_s t "${node[@]}")" '[0,0,0]'
    batch cpus,nodes,memory 2,2,100e9 1,1,30e9 1,1,10e9
    same "$(logged start_s t "${node[@]}")" '[0,100,0]'
    batch cpus,gpus 4,3 1,2 1,1
    same "$(logged start_s t "${node[@]}")" '[0,100,0]'
    batch cpus 1 9 1
    same "$(logged start_s t "${node[@]}")" '[0,0,0]'
    same "$(logged start_s t "${node[@]}" --whole-nodes)" '[0,100,0]'
    batch cpus,exclusive 1,true 8, 1,
    same "$(logged start_s t "${node[@]}")" '[0,0,100]'
}

@test "a job that fits no node is counted and named, and one that needs more nodes is refused" {
    batch cpus,nodes,memory,gpus,after 1,1,,, 9,1,,, 1,1,99e9,, 2,1,,3, 2,2,,,b
    node=(--slots 8 --memory 64G --gpus 2)
    for scheduler in backfill conservative; do
        same "$(sim '[.tasks, .unfit]' t --nodes 2 "${node[@]}" --scheduler $scheduler --warmup)" '[2,3]'
    done
    has "$(warnings t --nodes 2 "${node[@]}")" 'left out 3 jobs that fit no node: {"job":"b"}, {"job":"c"}, {"job":"d"};'
    has "$(cat result)" '3 more, left out'
    fails 2 'give it --nodes 2' trace-replay sim t --nodes 1 "${node[@]}"
    echo '{"racks": [{"nodes": [{"slots": 16}]}]}' >one.json
    has "$(warnings t --cluster one.json)" 'left out 1 job that fits no node: {"job":"e"}'
    batch cpus,nodes 9,1 9,1 9,1 9,1 9,1 9,1
    fails 2 'nothing is left to run: left out 6 jobs' trace-replay sim t --nodes 4 --slots 8
}

@test "a log says when run times stood in for requested times" {
    swf '; MaxProcs: 2' '0 0 10 1 -1' '1 0 10 1 -1'
    has "$(warnings t)" 'no requested times, so run times stood in for them, which flatters backfilling'
    same "$(warnings t --scheduler falcon)" ''
    swf '; MaxProcs: 2' '0 0 10 1 20' '1 0 10 1 -1'
    has "$(warnings t)" 'requested times of 1 of its 2 jobs'
}

@test "the log's own machine is that of its header, or else the most that it had in use" {
    size='[.nodes, .slots]'
    three=('0 0 100 5 100' '10 90 100 6 100' '20 0 30 2 100')
    swf '; MaxNodes: 8\n; MaxProcs: 64' "${three[@]}"
    same "$(sim "$size" t)" '[8,8]'
    same "$(sim "$size" t --slots 24)" '[3,24]'
    same "$(sim "$size" t --nodes 2)" '[2,4]'
    has "$(warnings t --nodes 2)" 'give --slots 8'
    for header in '; Note: none' '; MaxProcs: 5'; do
        swf "$header" "${three[@]}"
        same "$(sim "$size" t)" '[7,1]'
        has "$(warnings t)" 'the most that the log ever had in use, 7 x 1 slots'
    done
    batch cpus,nodes,gpus 32,1, 2,2,8 1,1,4
    same "$(sim "$size + [.settings.gpus]" t)" '[3,32,4]'
    same "$(sim "$size" t --nodes 5)" '[5,32]'
    same "$(sim .tasks t --cpus split)" 35
    batch cpus,nodes 32,1 20,1 20,1 20,1
    same "$(sim "$size + [.wait_s.max]" t)" '[4,32,0]'
}

@test "jobs of no time, endless limits, growth and data are backfilled too" {
    for scheduler in backfill conservative; do
        for nodes in '' 1; do
            rows job,submit_s,duration_s,requested_s,cpus,nodes "a,0,0,,2,$nodes" "b,0,5,3e9,1,$nodes" \
                "c,0,5,3e9,2,$nodes" "d,0,5,3e9,2,$nodes" "e,0,5,3e9,2,$nodes" "f,0,0,,1,$nodes"
            same "$(logged start_s t --nodes 1 --slots 2 --scheduler $scheduler)" '[0,0,5,10,15,0]'
            batch cpus,nodes "2,$nodes" "2,$nodes"
            same "$(logged start_s t --nodes 1 --slots 2 --grow-at 30s --grow-to 2 --scheduler $scheduler)" '[0,30]'
        done
        batch object x x x
        same "$(sim '.locality.node * 3 | round' t --nodes 2 --slots 1 --storage 1s --scheduler $scheduler)" 1
    done
}

@test "energy is the same whether each node is metered or only the whole" {
    swf '; MaxProcs: 8' '0 0 1000 6 1000' '5 0 200 8 200' '7 0 50 2 90'
    echo '{"node": {"idle_w": 100, "busy_w": 250}, "racks": [{"nodes": 2}]}' >two.json
    for scheduler in backfill falcon; do
        for cluster in '--nodes=2' '--cluster=two.json'; do
            near "$(sim .energy.computing_j t "$cluster" --scheduler $scheduler)" \
                "$(sim .makespan_s t "$cluster" --scheduler $scheduler) * 200 + 7700 * 37.5" 1e-6
        done
    done
}

@test "falcon starts wide tasks at the same times when it only counts their slots" {
    awk 'BEGIN { print "job,submit_s,duration_s,cpus,priority"
        for (i = 1; i <= 400; i++) print i "," i * 0.003 "," i * 37 % 50 / 1000 "," 1 + i * 61 % 97 "," i % 4 }' >t
    figures='[.makespan_s, (.wait_s, .steps_s[] | .mean, .max), .fairness]'
    for scheduler in falcon falcon-server; do
        run=(t --nodes 110 --net-delay 20us --scheduler "$scheduler")
        holds "[$(sim "$figures" "${run[@]}"), $(sim "$figures" "${run[@]}" --task-log log)] |
            .[0][1] > 0.001 and (transpose | all(.[0] - .[1] | fabs < 1e-7))"
    done
}

@test "on the KTH log, backfill gives the waits of another implementation of EASY" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip 'FALCON_TEST_DATA is not set'
    while read -r nodes mean p90 p99; do
        trace-replay sim "$FALCON_TEST_DATA/traces/kth-sp2.swf.gz" --nodes "$nodes" --slots 1 --json >result
        near "$(jq .wait_s.mean result)" "$mean" 0.02
        near "$(jq .wait_s.p90 result)" "$p90" 0.02
        near "$(jq .wait_s.p99 result)" "$p99" 0.02
        same "$(jq .wait_s.p50 result)" 0
    done < <(lines '100 6856 21618 77191' '120 2593 7650 42481')
}
