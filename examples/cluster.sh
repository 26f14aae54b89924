#!/bin/sh
# A small cluster on one host: starts a switch and two executors, runs a job, and counts where its
# tasks ran. It keeps its state apart, so it does not disturb a switch that you already run.
set -eu

unset FALCON_SWITCH
FALCON_DIR=$(mktemp -d)
export FALCON_DIR
executors=
trap 'kill $executors; wait; falcon-swctl stop; rm -r "$FALCON_DIR"' EXIT

falcon-swctl start --listen 127.0.0.1:0
for node in left right; do
    falcon-exec --node $node --slots 10 &
    executors="$executors $!"
done

falcon-submit --json --array 1-20 sh -c 'sleep 1' |
    jq -rs 'group_by(.node)[] | "\(.[0].node) \(length)"'
falcon-swctl stats
