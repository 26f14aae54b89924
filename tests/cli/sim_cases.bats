#!/usr/bin/env bats
# Simulations small enough to work by hand, and what must hold in any.

load ../support/common
load ../support/sim

@test "a result has each figure of three tasks on one slot" {
    rows job,submit_s,duration_s a,10,2 b,10.5,1 c,11,4
    result=$(sim . t --nodes 1 --slots 1)
    same "$(jq -c '[.scheduler, .tasks, .makespan_s, .utilization, .offered_load, .overloaded]' <<<"$result")" '["falcon",3,7,1,7,false]'
    same "$(jq -c '[.wait_s, .response_s, .slowdown | .p50, .p99]' <<<"$result")" '[1.5,2,2.5,6,1.5,2.5]'
    near "$result.wait_s.mean" '3.5 / 3' 1e-8
    same "$(jq -c '.quartiles | [.q1, .q4, .tail | .wait_s]' <<<"$result")" '[0,1.5,1.5]'
    has "$(trace-replay sim t --nodes 1 --slots 1 | grep ^wait | xargs)" 'wait 1.17 s 1.5 s 2 s 2 s 2 s'
}

@test "each scheduler's messages take their time, step by step" {
    rows job,submit_s,duration_s a,0,1
    steps() { sim '.steps_s | [.submit, .queue, .fetch | .mean * 1000 | round]' t --net-delay 1ms --scheduler "$1"; }
    for name in falcon falcon-locality falcon-server; do same "$(steps $name)" '[1,0,1]'; done
    for name in r2p2 racksched centralized decentralized delegated; do same "$(steps $name)" '[2,0,0]'; done
    same "$(steps sparrow)" '[2,0,2]'
}

@test "a run time of 0 has a floor" {
    rows job,submit_s,duration_s a,0,2 b,0,0
    same "$(sim '[.slowdown.max, .slowdown_floor_s]' t --nodes 1 --slots 1)" '[2,2]'
    same "$(sim .slowdown.max t --nodes 1 --slots 1 --floor 0.5)" 5
}

@test "falcon serves the higher priority first" {
    rows job,submit_s,duration_s,priority a,0,1,0 b,0.1,1,0 c,0.2,1,9 d,0.3,1,1
    same "$(logged start_s t --nodes 1 --slots 1)" '[0,3,1,2]'
}

@test "a task waits for those it is after, under every scheduler" {
    rows '{"job":"a","submit_s":0,"duration_s":1,"after":["c"]}' '{"job":"b","submit_s":0,"duration_s":2}' \
        '{"job":"c","submit_s":1,"duration_s":3,"after":["b"]}' '{"job":"d","submit_s":9,"duration_s":1,"after":["a","b"]}'
    for name in "${SCHEDULERS[@]}"; do
        same "$(logged 'start_s * 100 | round' t --scheduler "$name")" '[500,0,200,900]'
    done
    same "$(sim '[.steps_s.depend.max, .wait_s.max]' t --backlog 1)" '[5,5]'
}

@test "a task of several cpus holds its slots until it has all, or is split, or is refused" {
    rows job,submit_s,duration_s,cpus a,0,2,1 b,0.5,1,4 c,1,1,1
    for name in falcon centralized decentralized; do
        same "$(logged start_s t --nodes 2 --slots 2 --scheduler $name)" '[0,2,3]'
    done
    same "$(sim '[.tasks, .utilization]' t --nodes 2 --slots 2)" '[3,0.4375]'
    same "$(sim '[.tasks, .makespan_s]' t --nodes 2 --slots 2 --cpus split)" '[6,2.5]'
    same "$(sim '[.tasks, .makespan_s]' t --nodes 2 --slots 2 --cpus one)" '[3,2]'
    fails 2 'sparrow cannot run a task of several cpus; backfill, centralized, coarse, conservative, decentralized,' \
        trace-replay sim t --scheduler sparrow
    fails 2 'a task has 4 cpus, and the cluster only 3 slots; give it --nodes 4' trace-replay sim t --nodes 3 --slots 1
}

@test "r2p2 binds early, and counts its recirculations" {
    rows job,submit_s,duration_s a,0,10 b,0,1 c,0.1,1 d,0.2,1 e,0.5,1
    work=(t --scheduler r2p2 --nodes 1 --slots 2 --queue-depth 2 --pass-time 1ms)
    # c is stuck behind a. c and d go round once, and e for half a second and then once more.
    same "$(logged start_s "${work[@]}")" '[0,0,10,1,2]'
    same "$(sim .counters.recirculations "${work[@]}")" 503
}

@test "a miss pays the storage delay, and the cache keeps the last objects" {
    rows job,submit_s,duration_s,object a,0,1,x b,10,1,y c,20,1,x d,30,1,z e,40,1,x f,50,1,y g,60,1,
    work=(t --nodes 1 --cache 2 --storage 3s)
    same "$(logged storage_s "${work[@]}")" '[3,3,0,3,0,3,0]'
    same "$(logged storage_s "${work[@]}" --warmup)" '[0,0,0,3,0,3,0]'
    same "$(sim '[.tasks, .makespan_s, .slowdown.max]' "${work[@]}" --warmup)" '[7,61,4]'
    lines '2s 1' >mine
    same "$(logged storage_s t --cache 0 --storage file:mine)" '[2,2,2,2,2,2,0]'
    # The mean of ExDe's table.
    near "$(sim '[.quartiles | .q1, .q2, .q3, .q4 | .storage_s] | add / 4' --tasks 1M --duration 1ms --rate 1 --objects 9 --cache 0)" \
        '9342.96 / 100110' 0.02
}

@test "data that lies elsewhere takes its time to come" {
    rows job,submit_s,duration_s,prefer,input_bytes a,0,9,n0,125000000 b,0,9,n0,125000000 c,0,9,n0,125000000
    same "$(logged storage_s t --nodes 4 --slots 1 --racks 2 --rack-fetch 1ms --remote-fetch 5ms)" '[0,1.001,4.005]'
    fails 2 'a task prefers n7, and the cluster has only 4 nodes' trace-replay sim <(sed s/n0/n7/ t) --nodes 4
}

@test "an object's tasks follow it, unless they are stolen or it migrates" {
    rows job,submit_s,duration_s,object a,0,10,x b,1,1,x c,20,1,x
    work=(t --scheduler centralized --nodes 2 --slots 1 --storage 0 --net-delay 1ms)
    same "$(logged node "${work[@]}")" '["n0","n0","n0"]'
    same "$(logged node "${work[@]}" --steal)" '["n0","n1","n0"]'
    same "$(logged start_s "${work[@]}" --steal)" '[0.002,1.004,20.002]'
    same "$(logged node "${work[@]}" --steal --migrate steal)" '["n0","n1","n1"]'
    same "$(logged node "${work[@]}" --migrate task --rebalance 0.5)" '["n0","n1","n1"]'
    same "$(logged node "${work[@]}" --migrate task --rebalance 5)" '["n0","n0","n0"]'

    rows job,submit_s,duration_s,object a,0,0.1,x b,1,0.1,z c,2,0.1,y d,3,0.1,x e,4,0.1,y f,11,0.1,x g,12,0.1,y
    same "$(logged node "${work[@]}")" '["n0","n1","n0","n0","n0","n0","n0"]'
    same "$(logged node "${work[@]}" --migrate global --rebalance 10)" '["n0","n1","n0","n0","n0","n1","n0"]'
    fails 2 'decentralized cannot migrate objects; centralized and delegated can' \
        trace-replay sim t --scheduler decentralized --migrate global
    fails 2 'falcon cannot steal work' trace-replay sim t --steal
}

@test "a placer remembers an object that the cache has evicted, up to its limit" {
    # On n0, z evicts x from the cache. That node is still busy when x is read again.
    rows job,submit_s,duration_s,object a,0,0.1,x b,1,0.1,y c,2,10,z d,3,0.1,x
    for scheduler in centralized 'delegated --schedulers 1'; do
        read -ra work <<<"t --nodes 2 --slots 1 --cache 1 --storage 10ms --scheduler $scheduler"
        same "$(logged node "${work[@]}")" '["n0","n1","n0","n0"]'
        same "$(logged storage_s "${work[@]}")" '[0.01,0.01,0.01,0.01]'
        same "$(logged node "${work[@]}" --remember 2)" '["n0","n1","n0","n0"]'
        same "$(logged node "${work[@]}" --remember 1)" '["n0","n1","n0","n1"]'
    done
}

@test "a warm-up does not tell a placer which reads will be slow" {
    # Each object is read once, so the counted pass repeats the nodes that the warm-up chose.
    awk 'BEGIN { print "job,submit_s,duration_s,object"; for (i = 0; i < 400; i++) print i "," i ",0.1,o" i }' >t
    work=(t --scheduler centralized --nodes 8 --slots 1 --cache 1 --storage exp:3s)
    same "$(logged storage_s "${work[@]}" --warmup)" "$(logged storage_s "${work[@]}")"
    holds "$(sim .wait_s.mean "${work[@]}") < 0.01"
    holds "$(sim .wait_s.mean "${work[@]}" --warmup) > 0.1"
}

@test "the broker lends nodes to the placer that has the work" {
    work=(--tasks 4000 --duration 1s --rate 3 --objects 1 --cache 0 --storage 0 --scheduler delegated --nodes 10 --slots 1)
    same "$(sim '[.overloaded, .counters.handovers]' "${work[@]}" --rebalance 10)" '[false,4]'
    same "$(sim '[.overloaded, .counters.handovers]' "${work[@]}" --rebalance 1d)" '[true,0]'
}

@test "a growing ring moves only the objects that go to new nodes, and two choices help" {
    awk 'BEGIN { print "job,submit_s,duration_s,object"; for (i = 0; i < 2000; i++) print i "," i ",0.1," i % 1000 }' >t
    trace-replay sim t --scheduler decentralized --nodes 8 --grow-at 999.5 --grow-to 10 --storage 0 --task-log log >/dev/null
    moved=$(jq -sc '[group_by(.job | tonumber % 1000)[] | select(.[0].node != .[1].node) | .[1].node]' log)
    same "$(jq -c unique <<<"$moved")" '["n8","n9"]'
    near "$moved | length" 200 0.3
    work=(--tasks 50k --duration exp:1s --load 0.7 --scheduler decentralized)
    holds "$(sim .wait_s.mean "${work[@]}" --two-choices) < $(sim .wait_s.mean "${work[@]}") / 3"
}

@test "--utilization finds the size, with the storage delay and for each phase" {
    work=(--tasks 100k --duration 100ms --rate 640 --utilization 0.8)
    same "$(sim .nodes "${work[@]}")" 20
    result=$(sim . "${work[@]}" --objects 1000 --cache 0 --storage 50ms)
    same "$(jq .nodes <<<"$result")" 30
    near "$result.utilization" 0.8 0.02
    result=$(sim . "${work[@]}" --grow-at 50% --surge 2 --task-log log)
    same "$(jq -c '[.nodes, .growth.nodes]' <<<"$result") $(wc -l <log)" '[20,40] 100000'
    for part in '' .growth.before .growth.after; do near "$result$part.utilization" 0.8 0.02; done
    fails 0 'the utilization is 10%, not 80%, as no smaller cluster fits' trace-replay sim "${work[@]}" --racks 160
    fails 2 'so it excludes --nodes' trace-replay sim "${work[@]}" --nodes 3
    fails 2 'the limit is 100 million' trace-replay sim "${work[@]}" --utilization 1e-9
}

@test "no scheduler loses a task, overfills a node or breaks a dependency, and a seed gives the same bytes" {
    # Each task may be after an earlier one. Bursts come at whole seconds.
    awk 'BEGIN { srand(1); print "job,submit_s,duration_s,object,prefer,priority,cpus,after"
        for (i = 1; i <= 1500; i++)
            print i "," int(i / 9) "," int(rand() * 20) / 10 ",o" int(rand() ^ 3 * 40) ",n" int(rand() * 5) "," \
                int(rand() * 4) "," (rand() < 0.1 ? 1 + int(rand() * 9) : 1) "," (i > 1 && rand() < 0.2 ? int(1 + rand() * (i - 1)) : "") }' >t
    runs=("${SCHEDULERS[@]/%/ --cpus one}" {falcon,falcon-locality}' --cpus one --poll 20ms'
        {falcon,centralized,decentralized}' --cpus gang' 'falcon --poll 20ms' 'decentralized --cpus one --steal --two-choices'
        {centralized,delegated}' --cpus one --steal --migrate '{global,task,steal})
    for run in "${runs[@]}"; do
        for extra in '--backlog 40' '--net-delay 7ms --warmup --grow-at 60 --grow-to 8'; do
            # shellcheck disable=SC2206 # they are several words
            command=(trace-replay sim t --nodes 5 --slots 3 --racks 2 --cache 4 --json --scheduler $run $extra)
            [[ $run != centralized* && $run != delegated* ]] || command+=(--rebalance 7)
            echo "${command[*]}"
            "${command[@]}" --task-log log >first
            "${command[@]}" >second
            cmp first second
            jq -r '[.job, .node, .cpus, .submit_s, .start_s, .end_s] | @tsv' log >ran
            awk -F '[,\t]' 'NR == FNR { after[$1] = $8; next } $1 in start || $5 < $4 { exit 1 } { start[$1] = $5; end[$1] = $6 }
                END { for (job in start) if (after[job] && start[job] < end[after[job]]) exit 1; if (FNR != 1500) exit 1 }' t ran
            awk '$6 > $5 { print $5, $3, $2; print $6, -$3, $2 }' ran | sort -k1,1g -k2,2n | awk -v grows="${extra/--backlog*/}" '
                (all += $2) > (grows && $1 >= 60 ? 24 : 15) || ($2 ^ 2 == 1 && (used[$3] += $2) > 3) { exit 1 }'
        done
    done
}

@test "the generator within sim is gen, and another seed differs" {
    work=(--tasks 5000 --duration exp:1s --rate 60 --job-size 3 --objects 50 --zipf 0.5 --data-nodes 20)
    trace-replay gen "${work[@]}" >t
    for name in "${SCHEDULERS[@]}"; do
        same "$(sim 'del(.trace, .trace_options)' t --scheduler "$name")" "$(sim 'del(.trace, .trace_options)' "${work[@]}" --scheduler "$name")"
    done
    [ "$(sim .wait_s t --scheduler sparrow)" != "$(sim .wait_s t --scheduler sparrow --seed 2)" ]
}

@test "a cluster that is too small is overloaded, and holding tasks back changes no first-come wait" {
    work=(--tasks 200k --duration exp:1s --nodes 2)
    for name in "${SCHEDULERS[@]}"; do
        same "$(sim .overloaded "${work[@]}" --scheduler "$name" --load 1.1) $(sim .overloaded "${work[@]}" --scheduler "$name" --load 0.7)" 'true false'
    done
    same "$(sim .wait_s "${work[@]}" --load 3 --backlog 100)" "$(sim .wait_s "${work[@]}" --load 3)"
    fails 0 'generated: overloaded' trace-replay sim "${work[@]}" --load 3
    kilobytes() { /usr/bin/time -f %M trace-replay sim --tasks "$1" --duration 1s --load 9 --backlog 1000 2>&1 >/dev/null | tail -n 1; }
    holds "$(kilobytes 2M) < 1.5 * $(kilobytes 100k)"
    fails 2 'would last over 126 years' trace-replay sim --tasks 100k --duration 1d --rate 1 --nodes 1 --slots 1
}

@test "overload is a lasting rise in the waits, and not a burst, a chain or the network" {
    chain() { awk -v back="$1" 'BEGIN { print "job,submit_s,duration_s,after"
        for (i = 0; i < 20000; i++) print i "," i / 160 ",1," (i >= back ? i - back : "") }'; }
    same "$(sim .overloaded <(chain 200)) $(sim .overloaded <(chain 10) --nodes 50)" 'true false'
    same "$(sim .overloaded <(chain 20000 && echo z,300,1,))" true
    for seed in 1 2 3 4 5 6; do
        same "$(sim .overloaded --tasks 100k --job-size 2000 --duration 1s --load 0.3 --seed $seed)" false
    done
    work=(--tasks 30k --duration 2ms --rate 6M --nodes 400 --slots 100 --net-delay 1ms --backlog 100)
    same "$(sim '[.overloaded, .held_back, .wait_s.max]' "${work[@]}")" '[false,false,0.002]'
    fails 0 '100 tasks waited at once' trace-replay sim "${work[@]}" --nodes 1
}

@test "the manual's scheduler is added by its one file" {
    rows job,submit_s,duration_s a,0,1 b,0.1,5 c,0.2,2
    PATH=$BUILD/examples:$PATH
    same "$(logged start_s t --nodes 1 --slots 1 --scheduler shortest-first)" '[0,3,1]'
    same "$(logged start_s t --nodes 1 --slots 1 --scheduler shortest-first --aging 100)" '[0,1,6]'
    same "$(sim .settings t --scheduler shortest-first --aging 100)" '{"aging":100}'
    has "$(trace-replay sim --help)" '--aging X'
    fails 2 '--aging is for --scheduler shortest-first' trace-replay sim t --aging 1
}

@test "an option of another scheduler is refused, with the schedulers that use it" {
    rows job,submit_s,duration_s a,0,1
    fails 2 '--tolerance is for --scheduler overbook; --wait-cost is for --scheduler quincy; --probes is for --scheduler racksched and sparrow' \
        trace-replay sim t --scheduler falcon --wait-cost 3 --tolerance 5% --probes 9
    fails 2 '--pass-time is for --scheduler falcon-locality and r2p2' trace-replay sim t --pass-time 1us
    fails 2 'live does not take --wait-cost, which is for sim and sweep with --scheduler quincy' \
        trace-replay live t --wait-cost=3
    fails 2 'place does not take --probes, which is for sim and sweep with --scheduler racksched and sparrow' \
        trace-replay place /dev/null --probes 3
    same "$(sim .settings t --probes 9 --scheduler sparrow)" '{"probes":9}'
}

@test "an empty trace gives an empty result, and bad usage is named" {
    : >t
    same "$(sim '[.tasks, .makespan_s, .utilization, .wait_s.p99]' t)" '[0,0,0,0]'
    rows job,submit_s,duration_s a,0,1
    fails 2 "there is no scheduler 'fifo'; there are backfill, centralized," trace-replay sim t --scheduler fifo
    fails 2 "'sometimes' is not never, global, task or steal" trace-replay sim t --migrate sometimes
    fails 2 'its tasks all come at once' trace-replay sim t --load 0.5
    fails 2 'need --grow-at' trace-replay sim t --grow-to 30
    fails 2 'limit of 100 million slots' trace-replay sim t --nodes 1M --slots 1000
    fails 2 '--storage' trace-replay sim t --storage slow
    fails 2 't is the input too' trace-replay sim t --task-log t
    fails 3 'cannot write' trace-replay sim t -o /dev/full
}
