#!/bin/sh
# Runs a sweep on the executors, a simulation to a task, and says what meets the goal. It leaves
# results.jsonl and report.html in DIR. Executors need trace-replay and the traces at the same
# paths as here.
#
#   examples/spread-sweep.sh study wait=10m jobs.swf.gz --nodes 10:100:10 --seed 1:5
set -eu

: "${3:?usage: spread-sweep.sh DIR GOAL TRACE... [SWEEP-OPTION]...}"
dir=$1 goal=$2
shift 2
mkdir -p "$dir"
rm -f "$dir/results.jsonl" "$dir/report.html" # a run that fails must not leave the last one's

trace-replay sweep "$@" --commands >"$dir/commands"
falcon-submit --shell -k <"$dir/commands" >"$dir/results.jsonl"
trace-replay report "$dir/results.jsonl" --goal "$goal" --html "$dir/report.html"
