#!/usr/bin/env bats
# Warm workers end with their job or their executor, and give way to other jobs.
# shellcheck disable=SC2016,SC2154 # expanded by the workers' shells; variables set by common.bash

load ../support/common
load ../support/jobs
load ../support/workers

# Starts a job with one idle worker and one busy one. Each has a child, and ignores the end of its
# input. Leaves the submitter's id in $submitter.
start_stubborn_job() {
    worker '[ "$v" != slow ] || { touch busy; await go; }; await busy; echo "$v"' \
        'sleep 60 & echo $! >>children' 'sleep 60'
    background falcon-submit "$@" --worker ./w ::: slow quick >out 2>err
    submitter=$pid
    eventually grep -q quick out
    same "$(start_count)" 2
}

start_cluster() {
    start_switch
    start_executor "$@"
    executor=$pid
}

@test "workers and their children end with the job" {
    start_stubborn_job -j2
    touch go
    finish "$submitter"
    same "$status" 0
    all_gone starts children
}

@test "they end at Ctrl-C" {
    start_stubborn_job -j2
    kill -INT "$submitter"
    finish "$submitter"
    same "$status" 130
    all_gone starts children
}

@test "they end when a local job's submitter is killed" {
    start_stubborn_job -j2
    kill -KILL "$submitter"
    eventually all_gone starts children
}

@test "they end when the submitter is killed, and the executor goes on" {
    start_cluster 2
    start_stubborn_job
    kill -KILL "$submitter"
    eventually all_gone starts children
    same "$(falcon-submit --worker cat ::: next)" next
}

@test "they end when the executor is killed, and the task runs elsewhere" {
    start_cluster 2
    start_stubborn_job
    kill -KILL "$executor"
    eventually all_gone starts children
    touch go
    background falcon-exec --slots 1
    finish "$submitter"
    same "$status $(xargs <out)" '0 quick slow'
}

@test "they end when the executor is stopped past its lease" {
    start_cluster 2
    start_stubborn_job --lease 1s
    kill -STOP "$executor"
    eventually all_gone starts children
    touch go
    kill -CONT "$executor"
    finish "$submitter"
    same "$status $(xargs <out)" '0 quick slow'
}

@test "a drain lets the task finish, and the workers exit" {
    start_cluster 1
    mkfifo values
    worker 'touch busy; await go; echo "$v"' 'sleep 60 & echo $! >>children' 'sleep 0.3; echo saved >&2'
    background sh -c 'exec >values; echo a; exec sleep 60'
    background falcon-submit --worker -a values ./w >out 2>err
    eventually test -e busy
    kill -TERM "$executor"
    touch go
    finish "$executor"
    same "$status" 143
    all_gone starts children
    eventually grep -qx a out
    eventually grep -qx saved err
}

@test "an idle worker ends when another job needs its slot, and starts again for its next task" {
    start_cluster 1
    mkfifo values
    worker 'echo "$v"' 'sleep 60 & echo $! >>children'
    background sh -c "$AWAIT exec >values; echo a; await go; echo b"
    background falcon-submit --worker -a values ./w >out
    eventually grep -qx a out
    falcon-submit true
    eventually all_gone starts children
    touch go
    finish "$pid"
    same "$status $(xargs <out) $(start_count)" '0 a b 2'
}

@test "two jobs that share slots do not restart their workers at every turn" {
    start_cluster 2
    worker 'sleep 0.01; echo "$v"' 'sleep 0.5'
    background falcon-submit -j2 -k --worker --array 1-100 ./w >first
    falcon-submit -j2 -k --worker --array 1-100 ./w >second
    finish "$pid"
    same "$status $(cat first second)" "0 $(seq 100 && seq 100)"
    [ "$(start_count)" -le 8 ]
}
