#!/bin/sh
# A small cluster on one host: starts a switch and two executors, runs a job, and counts where its
# tasks ran. It keeps its state apart, so it does not disturb a switch that you already run.
set -eu

unset FALCON_SWITCH
FALCON_DIR=$(mktemp -d)
export FALCON_DIR
executors=
trap 'set +e; kill $executors 2>/dev/null; wait; falcon-swctl stop; rm -r "$FALCON_DIR"' EXIT
trap 'exit 1' HUP INT PIPE TERM

falcon-swctl start --listen 127.0.0.1:0
for node in left right; do
    falcon-exec --node $node --slots 10 &
    executors="$executors $!"
done

falcon-submit --json --queue-timeout 10 --array 1-20 sh -c 'sleep 1' >"$FALCON_DIR/results"
jq -rs 'group_by(.node)[] | "\(.[0].node) \(length)"' "$FALCON_DIR/results"
falcon-swctl stats
