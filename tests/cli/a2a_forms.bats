#!/usr/bin/env bats
# The readers of a2a-plan give the same result for every form of a file that falcon-files(7) allows.

load ../support/common
load ../support/forms

@test "topologies, lists of hosts and failures, and plans" {
    lines h0,h1 h4 >hosts
    lines leaf0:spine0 h5 >failures
    a2a-plan topo --sft 2,2,3 -o topology
    for sample in "$CLI"/fabrics/odd.* "$ROOT/schedules/uneven.topology.conf"; do
        alike "$TEXT" "$sample" a2a-plan topo in
    done
    alike "$DOCUMENT" topology a2a-plan topo in
    alike "$TEXT $CELLS" hosts a2a-plan topo topology --hosts in
    alike "$TEXT quoted" failures a2a-plan topo topology --failures in
    alike "$TEXT $SPREAD" "$CLI/stored/plan-1.jsonl" a2a-plan check in
}
