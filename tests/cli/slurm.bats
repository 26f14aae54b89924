#!/usr/bin/env bats
# examples/executors.sbatch and slurm-autoscale.sh, under a real Slurm.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/hosts
load ../support/slurm

# lend SBATCH-OPTION... [-- EXECUTOR-OPTION...]: leaves Slurm's id in $job.
lend() {
    local options=()
    while [ $# -gt 0 ] && [ "$1" != -- ]; do options+=("$1") && shift; done
    job=$(slurm sbatch --parsable "${options[@]}" "$ROOT/examples/executors.sbatch" "$address" "${@:2}")
}

# executors_are FILTER NODES: the names of those that pass it.
executors_are() {
    [ "$(falcon-swctl status --json | jq -r ".executors[] | select($1).node" | sort | xargs)" = "$2" ]
}

# start_tasks COUNT [OPTION]...: each adds a line to `began`, and waits for `go`, for at most 90 seconds.
start_tasks() {
    : >began
    slurm_background falcon-submit --json --array "1-$1" "${@:2}" --shell \
        "$AWAIT"'echo {} >>began; await go || await go || await go' >results
    submitter=$pid
}

have_begun() {
    [ "$(wc -l <began)" -eq "$1" ]
}

# tasks_succeed FILTER: lets them end, and leaves what the filter makes of their results in $output.
tasks_succeed() {
    touch go
    eventually is_gone "$submitter"
    finish "$submitter"
    output=$(jq -r "$1" results | sort | xargs)
    same "$status" 0
}

# Slurm looks at its jobs' time limits every 30 seconds.
at_next_look() {
    eventually "$@" 2>/dev/null || eventually "$@" 2>/dev/null || eventually "$@"
}

@test "each node has an executor with all its cpus, and one that leaves idle does not end the other" {
    start_slurm_switch
    start_tasks 1
    IDLE=2 lend --nodes 2
    eventually have_begun 1
    eventually executors_are ".slots >= $(($(nproc) > 1 ? 2 : 1))" 'n1 n2'
    sleep 5 # the idle one leaves, and the site's WaitTime passes
    tasks_succeed .attempts
    same "$output" 1
    eventually job_is "$job" COMPLETED
}

@test "at Slurm's warning of the time limit, running tasks finish and no more are taken" {
    start_slurm_switch
    lend --nodes 2 -- --slots 1
    start_tasks 3
    eventually have_begun 2
    slurm scontrol update "JobId=$job" TimeLimit=5
    at_next_look executors_are .draining 'n1 n2'
    slurm scancel --signal URG "$job" # a second warning is no second SIGTERM
    sleep 1
    touch go
    eventually job_is "$job" COMPLETED
    have_begun 2

    lend --nodelist n1
    tasks_succeed .attempts
    same "$output" '1 1 1'
}

@test "an executor that is killed does not end the other, and fails the allocation" {
    start_slurm_switch
    lend --nodes 2 -- --slots 1
    start_tasks 2
    eventually have_begun 2
    for id in $(slurm env SLURMD_NODENAME=n2 scontrol listpids "$job.0" n2 | awk 'NR > 1 { print $1 }'); do
        [ "$(ps -o comm= -p "$id")" != falcon-exec ] || kill -KILL "$id"
    done
    sleep 2
    tasks_succeed '.node, .attempts'
    same "$output" '1 2 n1 n1'
    slurm scancel --signal URG "$job"
    eventually job_is "$job" FAILED
}

@test "an allocation with another key fails, and says why" {
    start_slurm_switch
    FALCON_DIR=$PWD/other falcon-submit true
    FALCON_DIR=$PWD/other lend --nodes 1
    eventually job_is "$job" FAILED
    has "$(<"slurm-$job.out")" 'does not answer'
}

# An allocation on each node, with a task running in each. Leaves n2's id in $job.
two_allocations() {
    start_slurm_switch
    lend --nodelist n1 -- --slots 1
    lend --nodelist n2 -- --slots 1
    start_tasks 2
    eventually have_begun 2
}

@test "scancel of one of two allocations costs no retry, and its task runs in the other" {
    two_allocations
    slurm scancel "$job"
    eventually job_is "$job" CANCELLED
    tasks_succeed .node
    same "$output" 'n1 n1'
    have_begun 3
}

autoscale() {
    IDLE=2 BACKOFF=1 slurm "$ROOT/examples/slurm-autoscale.sh" gpu "$1" --gres gpu:2 --time 30 \
        "$ROOT/examples/executors.sbatch" "$address"
}

# grow_until LIMIT COMMAND...: does as cron would, but without a pause.
grow_until() {
    local round
    for ((round = 0; round < 40; round++)); do
        "${@:2}" && return
        autoscale "$1"
    done
    return 1
}

# Six tasks with a GPU each, between two that need none. Each of the six waits for `go`.
write_pipeline() {
    jq -nc --arg train "$AWAIT"'echo $SLURM_JOB_ID $CUDA_VISIBLE_DEVICES >>began
            await go || await go || await go && sed s/data/$0/ data >model.$0' '
        [range(1; 7) | "train\(.)"] as $all |
        {id: "report", after: $all, argv: ["sh", "-c", "cat model.* >report"]},
        ($all[] | {id: ., after: ["prepare"], gpus: 1, time_request_s: 60, argv: ["sh", "-c", $train, .]}),
        {id: "prepare", argv: ["sh", "-c", "echo data >data"]}' >pipeline
}

@test "a pipeline with GPU tasks grows its own allocations, and outlives one's time limit with no retry" {
    start_slurm_switch
    write_pipeline
    : >began
    slurm_background falcon-submit --json --tasks pipeline >results
    submitter=$pid
    grow_until 2 have_begun 4
    same "$(sort -u began | grep -c ' [01]$')" 4
    first=$(awk '{ print $1; exit }' began)
    slurm scancel --signal URG "$first" # its tasks outlast the warning
    slurm scontrol update "JobId=$first" EndTime=now+2
    at_next_look job_is "$first" TIMEOUT
    grow_until 2 have_begun 6
    same "$(cut -d' ' -f1 began | sort -u | wc -l)" 3

    tasks_succeed .id
    same "$output" "prepare report $(echo train{1..6})"
    same "$(<report)" "$(lines train{1..6})"
    have_begun 8
    autoscale 2
    eventually queue_is_empty
}

@test "an executor knows its allocation, and takes no task that would outlast it" {
    start_slurm_switch
    lend --nodelist n1 --time 20 --mem 300 --gres gpu:1
    lend --nodelist n2 --time 40 --mem-per-cpu 100
    eventually executors_are true 'n1 n2'
    cpus=$(($(nproc) > 1 ? 2 : 1))
    same "$(falcon-swctl status --json | jq -r '.executors | sort_by(.node)[] |
        (.resources | .cpus, .memory_bytes / 1048576, .gpus), (.time_left_s / 600 | ceil)' | xargs)" \
        "$cpus 300 1 2 $cpus 200 0 4"
    same "$(slurm falcon-submit --json --time-request 30m --array 1-20 true | jq -r .node | sort -u)" n2
    fails 3 'task 1' slurm falcon-submit --time-request 30m --gpus 1 --queue-timeout 1 touch ran
    [ ! -e ran ]
}

@test "a task sees its executor's allocation and GPUs, and not its submitter's" {
    start_slurm_switch
    lend --nodelist n1 --gres gpu:2 -- --provide gpu
    with_gpus=$job
    lend --nodelist n2 -- --provide plain
    seen() {
        slurm env SLURM_JOB_ID=999 SLURM_ARRAY_TASK_ID=5 CUDA_VISIBLE_DEVICES=7 OWN=kept \
            falcon-submit --queue-timeout 20 --require "$1" --no-replace sh -c "echo $2"
    }
    same "$(seen gpu '$SLURM_JOB_ID $SLURMD_NODENAME $FALCON_NODE $CUDA_VISIBLE_DEVICES $OWN')" "$with_gpus n1 n1 0,1 kept"
    same "$(seen plain '$SLURM_JOB_ID $FALCON_NODE ${SLURM_ARRAY_TASK_ID-unset}')" "$job n2 unset"
    [ "$(seen plain '$CUDA_VISIBLE_DEVICES')" != 7 ]
}

# This comes last, as Slurm 22.05 may leave jobs pending for a node that was resumed.
@test "a node that goes down does not end the allocation" {
    start_slurm_switch
    lend --nodes 2 -- --slots 1
    start_tasks 2 --retries 1
    eventually have_begun 2
    slurm scontrol update NodeName=n2 State=down Reason=test
    sleep 3
    same "$(job_state "$job")" RUNNING
    tasks_succeed 'select(.attempts == 1).node'
    has "$output" n1
}
