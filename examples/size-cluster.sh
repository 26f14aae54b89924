#!/bin/sh
# Says how many nodes would finish a job within a deadline, from one run of it: its JSON results,
# or its job log, which has no requests or dependencies. NODES is the list or range of sizes to try.
# The exit status is 1 if none of them would.
#
#   falcon-submit --json --tasks pipeline.jsonl >results.jsonl
#   examples/size-cluster.sh results.jsonl 15m 1:40 --slots 32 --memory 256GiB --gpus 4
set -eu

: "${3:?usage: size-cluster.sh RESULTS|JOBLOG DEADLINE NODES [SWEEP-OPTION]...}"
log=$1 deadline=$2 nodes=$3
shift 3
logged=$(mktemp)
trap 'rm "$logged"' EXIT
trap 'exit 1' HUP INT TERM

# A log tells when each task started, which depends on the cluster that it had. All were there to
# be run from the first moment, and so are those of several jobs in one file.
trace-replay convert "$log" -o "$logged"
jq -c '.submit_s = 0' "$logged" |
    trace-replay sweep - --scheduler falcon --nodes "$nodes" --goal "makespan=$deadline" "$@"
