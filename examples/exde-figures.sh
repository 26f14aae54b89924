#!/bin/bash
# Rebuilds figures 6 to 13 of the ExDe paper as DIR/figure-N.svg, each beside its results.
# It replays the traces, or else generated ones of several skews. See trace-schedulers(7).
#
#     exde-figures.sh [--small] DIR [TRACE]...
set -euo pipefail

tasks=50k objects=100k seeds=1,2 utilizations=50%:80%:10% sizes=2:16:x2
if [ "${1:-}" = --small ]; then
    tasks=1000 objects=2000 seeds=1 utilizations=50%,80% sizes=2,16
    shift
fi
dir=${1:?usage: exde-figures.sh [--small] DIR [TRACE]...}
shift
if [ $# -gt 0 ]; then
    traces=(--cpus one -- "$@")
    skew=trace
else
    # A pass takes three minutes and not three hours, so the broker's period shrinks with it.
    traces=(--tasks "$tasks" --duration 100ms --rate 280 --objects "$objects" --zipf '0.5,0.65,0.8'
        --seed "$seeds" --rebalance 5s)
    skew='zipf=Zipf exponent'
fi
mkdir -p "$dir"

sweep() {
    trace-replay sweep --json --net-delay 1ms --warmup "$@" "${traces[@]}"
}

# scenario NAME OPTION...: a sweep over utilizations, whose results have NAME as a setting.
scenario() {
    sweep --utilization "$utilizations" "${@:2}" | jq -c --arg name "$1" '.settings.scenario = $name'
}

# The runs of figure 6 at 80% in a scenario.
at_full_load() {
    jq -c --arg name "$1" 'select(.settings | .scenario == $name and .utilization == 0.8)' "$dir/figure-6.jsonl"
}

# Those of a scenario, with the delay that it saves over the bare scheduler in place of its own.
gains() {
    at_full_load "$1" | jq -c --slurpfile bare <(at_full_load '1: bare') '
        def run: [.trace, .trace_options, .seed, .scheduler];
        run as $run | ($bare[] | select(run == $run).quartiles) as $before
        | .quartiles |= with_entries(.value = {wait_s: ($before[.key].wait_s - .value.wait_s),
                                               storage_s: ($before[.key].storage_s - .value.storage_s)})'
}

# draw NUMBER TITLE OPTION...: keeps the results on stdin, and draws them.
draw() {
    cat >"$dir/figure-$1.jsonl"
    trace-replay report "$dir/figure-$1.jsonl" --svg "$dir/figure-$1.svg" --title "Figure $1: $2" "${@:3}"
}

all=(--scheduler 'centralized,delegated,decentralized')
migrating=(--scheduler 'centralized,delegated')
slowdown=(--y slowdown.p50=tracemed --y slowdown.p99=tracetail)
gain=(--y 'quartiles.*.wait_s=wait saved' --y 'quartiles.*.storage_s=storage delay saved' --log y)

{
    scenario '1: bare' "${all[@]}"
    scenario '2: stealing' "${all[@]}" --steal
    scenario '3: migration' "${migrating[@]}" --migrate global,task
    scenario '4: both' "${migrating[@]}" --steal --migrate task,steal
} | draw 6 'Slowdown by utilization' --x utilization "${slowdown[@]}" --panel scenario --by scheduler,migrate

at_full_load '1: bare' | draw 7 'Delay by quartile of slowdown, at 80%' --by scheduler --log y \
    --y 'quartiles.*.wait_s=mean wait' --y 'quartiles.*.storage_s=mean storage delay'
gains '2: stealing' | draw 8 'Gain from work stealing' "${gain[@]}" --by scheduler
gains '3: migration' | draw 9 'Gain from migration' "${gain[@]}" --by scheduler,migrate
gains '4: both' | draw 10 'Gain from stealing and migration' "${gain[@]}" --by scheduler,migrate

sweep "${all[@]}" --utilization 80% --slots "$sizes" --steal no,yes |
    draw 11 'Slowdown by node size, at 80%' --x 'slots=slots of a node' "${slowdown[@]}" --panel steal --by scheduler

sweep "${all[@]}" --utilization 80% --grow-at 50% --surge 2 | jq -c '
    .extra = 100 * (.growth.nodes / (2 * .nodes) - 1)
    | ("before", "after") as $phase | .settings.phase = $phase | .slowdown = .growth[$phase].slowdown' |
    draw 12a 'Slowdown as the load and the cluster double' --x phase "${slowdown[@]}" --by scheduler
jq -c 'select(.settings.phase == "after")' "$dir/figure-12a.jsonl" |
    draw 12b 'Nodes needed beyond twice as many' --x scheduler --y 'extra=percent' --by scheduler

at_full_load '1: bare' | draw 13 'Slowdown by popularity skew, at 80%' --x "$skew" "${slowdown[@]}" --by scheduler
