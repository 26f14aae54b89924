#!/bin/bash
# Redraws figures 3, 6, 14 and 15 of "Dynamic Optical Switching for Latency Sensitive Applications"
# as DIR/figure-N.svg, each beside its results. Figures 14 and 15 come once for each generated
# workload, or for FLOWS, which may be the trace of an MPI program. The OPTIONs go to their
# simulations, as in --hosts 20 --window 64KiB. See ocs-methods(7) and ocs-mpi(7).
#
#     optical-figures.sh [--small] DIR [FLOWS [OPTION]...]
set -euo pipefail

shape=(--ports 20) days=61us,100us,150us,200us,250us,300us
if [ "${1:-}" = --small ]; then
    shape=(--ports 8 --rounds 1) days=61us,300us
    shift
fi
dir=${1:?usage: optical-figures.sh [--small] DIR [FLOWS [OPTION]...]}
mkdir -p "$dir"

# Servers of 40G, on a core of 100G.
ocs-sched model --server-rate 40G --packet-rate 100G --packet-port-power 170W \
    --energy-svg "$dir/figure-3.svg" --json -o "$dir/figure-3.json"

ocs-sched model --request-svg "$dir/figure-6.svg" --json -o "$dir/figure-6.json"

# compare FIGURE FLOWS OPTION...: runs on the paper's testbed, against its oversubscribed packet switch.
compare() {
    ocs-sched compare --sim --rate 10G --night 35us --oversubscription 40 "${@:3}" \
        --svg "$dir/figure-$1.svg" --json -o "$dir/figure-$1.json" -- "$2"
}

# draw SUFFIX FLOWS [OPTION]...
draw() {
    compare "14$1" "$2" --algo scst --day "$days" "${@:3}"
    compare "15$1" "$2" --algo scst,scft,fcft --day 70us "${@:3}"
}

if [ $# -ge 2 ]; then
    draw '' "${@:2}"
    exit
fi
for kind in all-to-all ring stencil fanout graph; do
    ocs-sched gen "$kind" "${shape[@]}" -o "$dir/$kind.jsonl"
    draw "-$kind" "$dir/$kind.jsonl"
done
