#!/bin/sh
# Says how many nodes would finish a job within a deadline, from the log of one run of it. NODES is
# the list or range of sizes to try. The exit status is 1 if none of them would.
#
#   falcon-submit --joblog log -a inputs -- ./work {}
#   examples/size-cluster.sh log 15m 1:40 --slots 32
set -eu

: "${3:?usage: size-cluster.sh JOBLOG DEADLINE NODES [SWEEP-OPTION]...}"
log=$1 deadline=$2 nodes=$3
shift 3
logged=$(mktemp)
trap 'rm "$logged"' EXIT
trap 'exit 1' HUP INT TERM

# A log tells when each task started, which depends on the cluster that it had. All were there to
# be run from the first moment.
trace-replay convert "$log" -o "$logged"
jq -c '.submit_s = 0' "$logged" |
    trace-replay sweep - --scheduler falcon --nodes "$nodes" --goal "response.max=$deadline" "$@"
