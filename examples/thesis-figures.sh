#!/bin/bash
# Rebuilds figures 6 to 12 of the Falcon thesis as DIR/figure-N.svg, each beside its results.
# Figures 10 and 11 replay TRACE, or else generated bursts. See trace-schedulers(7).
#
#     thesis-figures.sh [--small] DIR [TRACE]
set -euo pipefail

poll=0
tasks=200k loads=10%:90%:10%,95% sleeps=2000 many=2M slots=10 switch=47M
if [ "${1:-}" = --small ]; then
    tasks=2000 loads=30%,90% sleeps=40 many=100k slots=1 switch=4.7M
    shift
fi
dir=${1:?usage: thesis-figures.sh [--small] DIR [TRACE]}
trace=(--tasks "$tasks" --duration 'lognormal:8.2ms,1' --job-size 100)
[ $# -lt 2 ] || trace=(--median 5ms --cpus one -- "$2")
mkdir -p "$dir"

sweep() {
    trace-replay sweep --json --net-delay 2us "$@"
}

# The thesis has Sparrow with one scheduler, and with two. Falcon's executors poll after $poll.
sweep_rivals() {
    sweep --scheduler falcon,falcon-server,r2p2,sparrow --poll "$poll" "$@"
    sweep --scheduler sparrow --schedulers 2 "$@"
}

# On 1 to 4 nodes, behind a switch of its own.
replay_live() (
    unset FALCON_SWITCH
    FALCON_DIR=$(mktemp -d)
    export FALCON_DIR
    executors=()
    trap 'set +e; kill "${executors[@]}" 2>/dev/null; wait; falcon-swctl stop; rm -r "$FALCON_DIR"' EXIT
    falcon-swctl start --listen 127.0.0.1:0 >/dev/null
    for nodes in 1 2 3 4; do
        falcon-exec --node "n$nodes" --slots 4 >&2 &
        executors+=($!)
        until falcon-swctl stats --json | jq -e ".waiting_slots == 4 * $nodes" >/dev/null; do
            kill -0 $! && sleep 0.05 || exit
        done
        trace-replay live --json --nodes "$nodes" "$@" 2> >(grep -v overloaded >&2)
    done
)

# draw NUMBER TITLE OPTION...: keeps the results on stdin, and draws them.
draw() {
    cat >"$dir/figure-$1.jsonl"
    trace-replay report "$dir/figure-$1.jsonl" --svg "$dir/figure-$1.svg" --title "Figure $1: $2" "${@:3}"
}

workers=(--nodes 10 --slots 16)
delay_curve=(--x 'arrivals_per_s=tasks a second' --y 'wait_s.p99=p99 scheduling delay' --log y)
throughput=(--y 'tasks_per_s=tasks a second')

sweep_rivals "${workers[@]}" --tasks "$tasks" --duration 500us --load "$loads" |
    draw 6 'Scheduling delay of 500 us tasks' "${delay_curve[@]}"

sweep --scheduler falcon,r2p2,racksched "${workers[@]}" --tasks "$tasks" --load "$loads" \
    --duration={100us,250us,500us,bimodal,trimodal,exp:250us} |
    draw 7 'Scheduling delay by workload' "${delay_curve[@]}" --panel duration

sweep_rivals --nodes 1:13:2 --slots 16 --tasks "$tasks" --duration 0 --rate 1G |
    draw 8 'Throughput of empty tasks' --x 'nodes=nodes of 16 executors' "${throughput[@]}" --log y

{
    sweep --scheduler falcon --nodes 1:4 --slots 4 --tasks "$sleeps" --duration 5ms --rate 1M
    replay_live --slots 4 --tasks "$sleeps" --duration 5ms --rate 1M
} | draw 9a 'Simulated and live throughput of 5 ms sleeps' --x 'nodes=nodes of 4 executors' \
    "${throughput[@]}" --by source

# Fewer executors behind a switch that is as much slower saturate at the same number of nodes.
sweep --scheduler falcon --nodes 500:3500:500 --slots "$slots" --packet-rate "$switch" \
    --tasks "$many" --duration 500us --rate 100G |
    draw 9b "Throughput of 500 us tasks, at $switch packets a second" --x "nodes=nodes of $slots executors" "${throughput[@]}"

poll=50us
replay=(--nodes 11 --load 70%)
sweep_rivals "${replay[@]}" --slots 16,200 "${trace[@]}" |
    draw 10 'Scheduling delay of a trace, on 11 nodes' --cdf 'wait_s=scheduling delay' --panel slots --log x \
        --by scheduler,schedulers

sweep --scheduler falcon,sparrow --poll "$poll" "${replay[@]}" --slots 16 "${trace[@]}" |
    draw 11 'That delay by step, on 176 executors' --panel scheduler --by '' --log x --cdf wait_s=total \
        --cdf 'steps_s.submit=submit or reserve' --cdf steps_s.queue=queue --cdf 'steps_s.fetch=get task'

sweep --scheduler falcon,falcon-locality "${workers[@]}" --racks 3 --rack-fetch 20us --remote-fetch 100us \
    --tasks "$tasks" --duration 100us --data-nodes 10 --load 50% |
    draw 12 'Locality limits of 3 and 9, against FIFO' --cdf 'response_s=submission to end'
