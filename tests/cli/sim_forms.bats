#!/usr/bin/env bats
# The readers of clusters and snapshots give the same result for every form of a file that falcon-files(7) allows.

load ../support/common
load ../support/forms

# It echoes each task, whose numbers jq may have spelt anew.
placed() {
    trace-replay place "$@" --json | jq -c .
}

@test "clusters, usage, utilities and snapshots" {
    local sim=(trace-replay sim --tasks 40 --duration 1 --rate 20 --users 2 --json)
    lines '{"job":"1","cpus":0.5}' '{"job":"1","cpus":0.25}' >samples
    lines '{"job":"j","task":"a","memory":100e9}' '{"job":"j","task":"b"}' >tasks
    alike "$DOCUMENT" "$ROOT/examples/cluster.json" "${sim[@]}" --cluster in
    alike "$DOCUMENT" "$ROOT/examples/usage.json" "${sim[@]}" --nodes 2 --scheduler overbook --usage in
    alike "$TEXT $SPREAD" samples "${sim[@]}" --nodes 2 --scheduler overbook --usage in
    alike "$DOCUMENT" "$ROOT/examples/utilities.json" "${sim[@]}" --nodes 2 --scheduler muse --utilities in
    alike "$DOCUMENT" "$ROOT/examples/snapshot.json" placed in
    alike "$TEXT $SPREAD" tasks placed in --cluster "$ROOT/examples/cluster.json"
}

@test "results" {
    alike "$TEXT $SPREAD" "$CLI/stored/results-1.jsonl" trace-replay report in
}
