# For the tests of simulated and live runs.

# shellcheck disable=SC2034 # read by the tests
SCHEDULERS=(centralized decentralized delegated falcon falcon-locality falcon-server r2p2 racksched sparrow)

# sim FILTER ARGUMENT...: what jq makes of a result.
sim() {
    local result
    # No two failures may pass for the same result.
    result=$(trace-replay sim --json "${@:2}" 2>>"$BATS_TEST_TMPDIR/warnings") || result="failed in $BASHPID"
    jq -c "$1" <<<"$result" || echo "$result"
}

# holds EXPRESSION, in jq.
holds() {
    jq -en "$1" >/dev/null && return
    echo "does not hold: $1" >&2
    return 1
}

# near GOT EXPECTED SHARE
near() {
    holds "(($1) - ($2) | fabs) <= ($2) * $3"
}

# rows HEADING ROW...: a trace, in the file t.
rows() {
    lines "$@" >t
}

# logged KEY ARGUMENT...: that of each task, in order of job.
logged() {
    trace-replay sim "${@:2}" --task-log log >/dev/null || return
    jq -sc "sort_by(.job) | map(.$1)" log
}
