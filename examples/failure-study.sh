#!/bin/sh
# Plans by every method for each single failure that a fabric survives, a failure to a task, and
# prints CSV. Executors need a2a-plan and the fabric's file at the same paths as here.
#
#   examples/failure-study.sh fabric.dump --hosts 'gpu[01-64]' > study.csv
set -eu

: "${1:?usage: failure-study.sh FABRIC [OPTION]...}"
[ "$1" != - ] || { echo "each task reads the fabric, so it must be a file" >&2 && exit 2; }
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
trap 'exit 1' HUP INT TERM

a2a-plan whatif "$@" --json -o "$work/whatif"
jq -r '.failures[] | select(.phases).failure' "$work/whatif" >"$work/failures"
falcon-submit -k --json -a "$work/failures" -- a2a-plan compare "$@" --json --fail {} >"$work/results"

echo failure,lower_bound,method,phases
# An apostrophe (\u0027) keeps a spreadsheet from taking a name for a formula.
jq -r '(.argv[-1] | if test("^[\\s\u0027]*[-=+@]") then "\u0027" + . else . end) as $failure |
    .stdout | fromjson |
    [$failure, .lower_bound] + (.methods[] | [.method, .phases]) | @csv' "$work/results"
