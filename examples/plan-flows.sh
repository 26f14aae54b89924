#!/bin/sh
# Turns an all-to-all plan into flows for ocs-sched, with a port for each rank and BYTES in each
# block. A flow waits for the last one of its sender and of its receiver, which keeps the plan's
# order at every host without a barrier.
#
#   a2a-plan plan --sft 2,4,8 | examples/plan-flows.sh - 1000000 | ocs-sched compare - --sim
set -eu

: "${2:?usage: plan-flows.sh PLAN BYTES}"
case $2 in *[!0-9]*) echo "BYTES must be a whole number, and is '$2'" >&2 && exit 2 ;; esac
table=$(mktemp)
trap 'rm "$table"' EXIT
trap 'exit 1' HUP INT TERM

a2a-plan export "$1" --as csv -o "$table"
awk -F, -v OFS=, -v bytes="$2" '
    NR == 1 { print "id,src,dst,bytes,after" }
    NR > 1 && $2 != $3 {
        print ++id, $2, $3, bytes, sent[$2] " " received[$3]
        sent[$2] = received[$3] = id
    }' "$table"
