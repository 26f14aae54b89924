#!/usr/bin/env bats
# A submitter is killed at $KILLS seeded moments of one job, and resumed. `make simulate` sets more
# of them, and $KILL_SEED picks others.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

KILLS=${KILLS:-30}

# The first task is slow, so that -k holds the others. Some print nothing, and some print more than
# one write or a pipe takes.
SCRIPT='case {} in 1) sleep 0.02; echo first;; 5|11) ;; 3|9) seq -f "line %g of {}." 5000;; *) echo "all of {}.";; esac'

# Every other run writes to a pipe whose reader starts late.
start_job() {
    local job=(falcon-submit "${@:2}" --joblog log --resume --array 1-16 --shell "$SCRIPT")
    reader=
    if (($1 % 2)); then
        { sleep 0.01 && cat; } <pipe >>out 3>&- &
        reader=$!
        "${job[@]}" >pipe 3>&- &
    else
        "${job[@]}" >>out 3>&- &
    fi
    pid=$!
}

await_job() {
    status=0
    wait "$pid" 2>/dev/null || status=$?
    [ -z "$reader" ] || wait "$reader"
}

kill_and_resume() {
    export LC_ALL=C
    start_switch
    start_executor 4
    mkfifo pipe
    local began=${EPOCHREALTIME/./} round killed=0 span delay
    start_job 1 "$@"
    await_job
    span=$((${EPOCHREALTIME/./} - began))
    sort -u out >expected
    same "$(wc -l <expected)" 10012
    RANDOM=${KILL_SEED:-1}
    for ((round = 0; killed < KILLS; round++)); do
        rm out log
        delay=$((span * RANDOM / 32768))
        printf -v delay %d.%06d $((delay / 1000000)) $((delay % 1000000))
        start_job "$round" "$@"
        # A kill before the job has opened the pipe would leave the reader waiting.
        until [ ! -e "/proc/$pid" ] || [ -e log ]; do :; done
        sleep "$delay"
        kill -KILL "$pid" 2>/dev/null || true
        await_job
        # A job that has ended first does not count, and brings the later moments forward.
        if [ "$status" = 137 ]; then killed=$((killed + 1)) span=$((span * 101 / 100)); else span=$((span * 9 / 10)); fi
        start_job "$round" "$@"
        await_job
        same "round $round, exit $status, lacks $(sort -u out | comm -13 - expected | head -n3)" "round $round, exit 0, lacks "
    done
}

@test "after each kill the resumed output has every line" {
    kill_and_resume
}

@test "after each kill under -k the resumed output has every line" {
    kill_and_resume -k
}
