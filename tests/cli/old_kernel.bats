#!/usr/bin/env bats
# Jobs without the system calls that came after Linux 4.18, which old_kernel.c takes away.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

OLD=$BUILD/tests/cli/old_kernel

setup_file() {
    "$OLD" true || [ $? != 77 ] || skip 'seccomp is not available'
}

start_old_switch() {
    "$OLD" falcon-swctl start --listen 127.0.0.1:0 >/dev/null
}

# Leaves its id in $pid.
start_old_executor() {
    start_executor_by "$1" "$OLD" falcon-exec --slots "$@"
}

@test "a local job gives each task's output and status, and holds no pidfd" {
    same "$(seq 500 | "$OLD" falcon-submit --local -k -j8 echo {})" "$(seq 500)"
    fails 1 '' "$OLD" falcon-submit --local -k --json --shell ::: 'exit 3' 'kill -USR1 $$' nosuch
    same "$(printed | jq .exit | xargs)" '3 138 127'
    same "$("$OLD" falcon-submit --local --shell '(sleep 0.1; echo late) & echo early')" "$(lines early late)"
    same "$("$OLD" falcon-submit --local --shell 'ls -l /proc/$PPID/fd | grep -c pidfd; true')" 0
}

@test "a switch and an executor run commands and functions" {
    start_old_switch
    start_old_executor 4 --plugin "$BUILD/tests/cli/plugin.so"
    same "$(seq 200 | "$OLD" falcon-submit -k --joblog log echo {})" "$(seq 200)"
    same "$(logged)" "$(seq 200)"
    same "$(seq 5000 | "$OLD" falcon-submit -k --function 'echo:{}')" "$(seq 5000)"
    same "$("$OLD" falcon-submit --function sleep:20ms --json | jq '.run_s >= 0.02')" true
    kill -TERM "$pid"
    finish "$pid"
    same "$status" 143
}

@test "a timeout ends a task and its children" {
    fails 1 'timed out' "$OLD" falcon-submit --local --timeout 1s --shell 'sleep 60 & echo $! >child; wait'
    eventually is_gone "$(cat child)"
}

@test "the task of a killed executor is ended, and runs again elsewhere" {
    start_old_switch
    start_old_executor 1
    local first=$pid
    background "$OLD" falcon-submit --shell '[ -e child ] || { sleep 60 & echo $! >child; wait; }; echo "$FALCON_ATTEMPT"' >out
    local job=$pid
    eventually has_lines child 1
    start_old_executor 1
    kill -KILL "$first"
    finish "$job"
    same "$status $(cat out)" '0 2'
    is_gone "$(cat child)"
}

@test "an executor notices that its watchdog has died" {
    start_old_switch
    start_old_executor 1
    kill -KILL "$(pgrep -P "$pid")"
    eventually grep -q 'falcon-guard has died' "$BATS_TEST_TMPDIR/executors.log"
    same "$("$OLD" falcon-submit echo again)" again
}

@test "a detached job runs, and --wait replays it" {
    job=$(seq 20 | "$OLD" falcon-submit --detach -k echo {})
    same "$("$OLD" falcon-submit --wait "$job")" "$(seq 20)"
}
