#!/usr/bin/env bats
# examples/slurm-autoscale.sh, with a real switch and stand-ins for Slurm's commands. slurm.bats has
# the real ones.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common

stand_in() {
    lines '#!/bin/sh' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# `queue` is what squeue prints, and `submitted` has a line for each call of sbatch. The script
# does not wait for the switch until a test removes `sleep` or `timeout`.
start_site() {
    mkdir bin
    touch queue submitted
    jobs=()
    stand_in squeue 'cat queue'
    stand_in sbatch 'echo "$*" >>submitted; id=$(wc -l <submitted); echo "$id|PENDING|Priority|" >>queue; echo "$id;site"'
    stand_in scancel 'echo "$*" >>cancelled'
    stand_in scontrol 'echo "$3" | tr , "\n"'
    stand_in sleep :
    stand_in timeout '[ "$2" = falcon-swctl ] || { shift && exec "$@"; }'
    start_switch
}

# submit OPTION...: starts a job of 20 tasks, which wait for `go`.
submit() {
    background falcon-submit --array 1-20 "$@" --no-replace sh -c "$AWAIT await go" 2>/dev/null
    jobs+=("$pid")
    eventually counter_reaches queued 1
}

finish_jobs() {
    touch go
    for job in "${jobs[@]}"; do finish "$job"; done
    rm go
}

autoscale() {
    PATH=$PWD/bin:$PATH "$ROOT/examples/slurm-autoscale.sh" kind "${LIMIT:-3}" executors.sbatch head:7411
}

# submits COUNT: a run is silent, and sbatch has then been called that often in all.
submits() {
    said=$(autoscale 2>&1)
    same "$said$(wc -l <submitted)" "$1"
}

is_busy() {
    falcon-swctl status --json | jq -e "any(.executors[]; .node == \"$1\" and $2)" >/dev/null
}

# pause_began SECONDS: makes it look as if the last failure was that long ago.
pause_began() {
    touch -d "$1 seconds ago" "$FALCON_DIR/autoscale/kind/failures"
}

@test "pending allocations count towards the limit, and are cancelled when no task waits" {
    start_site
    submits 0
    submit
    eventually counter_reaches queued 4
    for count in 1 2 3 3; do submits $count; done
    has "$(head -n 1 submitted)" '--job-name falcon-kind '
    [ ! -e cancelled ]
    background falcon-exec --slots 4
    finish_jobs
    submits 3
    has "$(<cancelled)" '--name falcon-kind --state PENDING'
}

@test "one task gets one allocation, which is cancelled if its job ends before any executor comes" {
    start_site
    background falcon-submit true
    eventually counter_is queued 1
    rm bin/timeout
    submits 1
    submits 1
    [ ! -e cancelled ]
    kill "$pid"
    finish "$pid"
    stand_in timeout "shift; exec $(command -v timeout) 2 \"\$@\""
    submits 1
    has "$(<cancelled)" '--state PENDING'
}

@test "a failing squeue or switch changes nothing, and a run does not overlap the last" {
    start_site
    submit
    submits 1
    same "$(PATH=$PWD/bin:$PATH flock "$FALCON_DIR/autoscale/kind/lock" \
        "$ROOT/examples/slurm-autoscale.sh" kind 3 executors.sbatch 2>&1; echo $?)" 0
    stand_in squeue 'echo Socket timed out >&2; exit 1'
    fails 1 'Socket timed out' autoscale
    stand_in squeue 'cat queue'
    falcon-swctl stop
    fails 3 falcon-swctl: autoscale
    same "$(wc -l <submitted) $(ls "$FALCON_DIR/autoscale/kind/new")" '1 1'
    [ ! -e cancelled ]
    LIMIT=many fails 2 usage autoscale
}

@test "each kind of failure doubles the pause, the third is told, and a task that runs ends it" {
    start_site
    submit
    mv bin/sbatch .
    stand_in sbatch 'echo invalid partition >&2; exit 1'
    fails 3 'invalid partition' autoscale
    mv sbatch bin
    submits 0
    pause_began 60
    submits 1

    : >queue
    submits 1
    pause_began 60
    submits 1
    pause_began 120
    submits 2

    echo '2|PENDING|PartitionTimeLimit|' >queue
    fails 0 'three allocations in a row have failed: job 2 could never start (PartitionTimeLimit)' autoscale
    same "$(<cancelled)" 2
    : >queue
    pause_began 240
    submits 3

    echo '3|RUNNING|None|n1,n2' >queue
    background falcon-exec --node n2 --slots 1 --gpus none
    eventually is_busy n2 '.busy_slots == 1'
    touch "$FALCON_DIR/autoscale/kind/failures"
    submits 4
}

@test "an allocation that fits no task is not joined by another, and counts as failed until more tasks come" {
    start_site
    submit --cpus 2
    submits 1
    echo '1|RUNNING|None|n1' >queue
    background falcon-exec --node n1 --slots 1
    executor=$pid
    eventually is_busy n1 true
    eventually counter_is queued 1
    rm bin/sleep
    submits 1
    kill "$executor"
    finish "$executor"
    : >queue
    submits 1
    has "$(<"$FALCON_DIR/autoscale/kind/failures")" 'job 1 has ended'
    submit
    eventually counter_reaches queued 4
    submits 2
}

@test "only tasks that use GPUs get a second allocation with GPUs" {
    start_site
    submit
    submits 1
    echo '1|RUNNING|None|n1' >queue
    background falcon-exec --node n1 --slots 2 --gpus 0
    eventually is_busy n1 '.busy_slots > 0'
    submits 1
    finish_jobs
    submit --gpus 1
    eventually is_busy n1 '.used.gpus == 1'
    submits 2
}
