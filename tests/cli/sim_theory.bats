#!/usr/bin/env bats
# Simulations against queueing theory, and against the published figures.

load ../support/common
load ../support/sim

@test "falcon waits as Erlang C says" {
    for size in '1 1' '2 4' '20 4'; do
        read -r nodes slots <<<"$size"
        c=$((nodes * slots))
        erlang="(reduce range(1; $c + 1) as \$k (1; . * 0.9 * $c / (\$k + . * 0.9 * $c)) | . / (1 - 0.9 * (1 - .)))"
        result=$(sim . --tasks 4M --duration exp:1s --rate "$(jq -n "0.9 * $c")" --nodes "$nodes" --slots "$slots")
        near "$result.wait_s.mean" "$erlang / (0.1 * $c)" 0.06
        near "$result.wait_s.p99" "($erlang * 100 | log) / (0.1 * $c)" 0.08
        near "$result.utilization" 0.9 0.005
        holds "$result.overloaded == false"
    done
}

@test "one slot waits as Pollaczek and Khinchine say" {
    # The rate times the second moment, over twice the idle share.
    near "$(sim .wait_s.mean --tasks 2M --duration 1s --rate 0.7 --nodes 1 --slots 1)" '0.7 / 0.6' 0.02
    near "$(sim .wait_s.mean --tasks 2M --duration bimodal:1s,5s --rate 0.2 --nodes 1 --slots 1)" '0.2 * 13 / 0.8' 0.02
}

@test "falcon is a first-come queue, task for task" {
    trace-replay gen --tasks 3000 --duration exp:1s --rate 5.5 --job-size 1 >t
    trace-replay sim t --nodes 3 --slots 2 --task-log log >/dev/null
    jq -r '[.submit_s, .start_s, .end_s] | @tsv' log | sort -g | awk '{
        first = 0
        for (slot = 1; slot < 6; slot++) if (free[slot] < free[first]) first = slot
        start = $1 > free[first] ? $1 : free[first]
        if ((start - $2) ^ 2 > 1e-14) exit 1
        free[first] = $3
    } END { if (NR != 3000) exit 1 }'
}

@test "two random choices respond as Mitzenmacher found, and one as M/M/1" {
    work=(--tasks 1M --duration exp:1s --rate 400 --nodes 500 --slots 1)
    # shellcheck disable=SC2016 # jq's
    two='[range(1; 10) as $i | pow(0.8; pow(2; $i) - 2)] | add'
    near "$(sim .response_s.mean "${work[@]}" --scheduler racksched)" "$two" 0.03
    near "$(sim .response_s.mean "${work[@]}" --scheduler racksched --probes 1)" 5 0.06
    near "$(sim .response_s.mean "${work[@]}" --scheduler sparrow --probes 1)" 5 0.06
    # Late binding goes by the work that is left, and not by the count.
    holds "$(sim .response_s.mean "${work[@]}" --scheduler sparrow) < 0.9 * ($two)"
}

@test "the thesis's locality figures hold" {
    work=(--tasks 200k --duration 100us --data-nodes 10 --load 0.5 --nodes 10 --slots 16 --racks 3)
    fifo=$(sim .locality "${work[@]}")
    near "$fifo.node" 0.10 0.03
    near "$fifo.rack" 0.24 0.03
    near "$fifo.remote" 0.66 0.03
    for poll in 0 50us; do
        limited=$(sim .locality "${work[@]}" --scheduler falcon-locality --poll "$poll")
        holds "$limited | .node >= 0.2766 and .node + .rack >= 0.6648"
        near "$limited.node" 0.47 0.12
        near "$limited.rack" 0.47 0.12
    done
}

@test "a switch saturates at 2.3 million executors, and so in proportion" {
    # A thousandth of its rate serves a thousandth of them. `make bench` runs the whole.
    work=(--tasks 1M --duration 500us --rate 9M --packet-rate 4.7M --slots 100)
    near "$(sim .tasks_per_s "${work[@]}" --nodes 20)" 4e6 0.01
    near "$(sim .tasks_per_s "${work[@]}" --nodes 23)" 4.6e6 0.01
    near "$(sim .tasks_per_s "${work[@]}" --nodes 24)" 4.7e6 0.01
    near "$(sim .tasks_per_s "${work[@]}" --nodes 40)" 4.7e6 0.01
    near "$(sim .tasks_per_s --tasks 1M --duration 0 --rate 20G --nodes 1)" 4.7e9 0.01
}

@test "sparrow decides 500,000 times a second for each scheduler, and the server 1.1 million" {
    work=(--tasks 200k --duration 0 --rate 9M --job-size 10 --nodes 50)
    near "$(sim .tasks_per_s "${work[@]}" --scheduler sparrow)" 5e5 0.01
    near "$(sim .tasks_per_s "${work[@]}" --scheduler sparrow --schedulers 3)" 15e5 0.05
    near "$(sim .tasks_per_s "${work[@]}" --scheduler falcon-server)" 11e5 0.01
}

@test "the first of n polls comes after a period over n + 1" {
    work=(--tasks 50k --duration 1ns --rate 1 --poll 80us --net-delay 10us --nodes 1)
    near "$(sim .steps_s.queue.mean "${work[@]}" --slots 1)" 50e-6 0.02
    near "$(sim .steps_s.queue.mean "${work[@]}" --slots 9)" 10e-6 0.02
    # A burst for all slots is gone within one period.
    holds "$(sim .steps_s.queue.max "${work[@]}" --slots 100 --job-size 100) < 101e-6"
    # 2,200 slots ask more than a server can answer, so each packet waits 2 ms less the period.
    near "$(sim .steps_s.submit.p50 "${work[@]}" --slots 2200 --scheduler falcon-server)" 1.91e-3 0.01
}

@test "ExDe's findings hold under skewed popularity" {
    work=(--tasks 200k --duration exp:100ms --objects 5000 --zipf 0.7 --rate 630 --utilization 0.8 --net-delay 1ms --warmup)
    declare -A tail
    for name in centralized delegated decentralized; do
        tail[$name]=$(sim .slowdown.p99 "${work[@]}" --scheduler $name)
        holds "$(sim .slowdown.p99 "${work[@]}" --scheduler $name --steal) < 0.7 * ${tail[$name]}"
        holds "$(sim .slowdown.p99 "${work[@]}" --scheduler $name --slots 16) < 0.5 * ${tail[$name]}"
    done
    holds "${tail[decentralized]} > 5 * ${tail[centralized]}"
    holds "${tail[decentralized]} > 5 * ${tail[delegated]}"
}
