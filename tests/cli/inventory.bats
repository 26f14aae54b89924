#!/usr/bin/env bats
# What falcon-exec has, as its switch shows it.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

# shows FILTER TEXT: the one executor's status gives that text.
shows() {
    [ "$(falcon-swctl status --json | jq -r ".executors[] | $1" | xargs)" = "$2" ]
}

# has_resources TEXT OPTION...: an executor has those slots, cpus, GPUs and MiB of memory.
has_resources() {
    background falcon-exec "${@:2}"
    eventually shows '.slots, (.resources | .cpus, .gpus, .memory_bytes / 1048576)' "$1"
    kill "$pid"
    finish "$pid"
}

@test "an allocation that is not enforced still counts, and options replace it" {
    start_switch
    export SLURM_CPUS_ON_NODE=1 SLURM_MEM_PER_NODE=50 CUDA_VISIBLE_DEVICES=GPU-a,GPU-b
    has_resources '1 1 2 50'
    has_resources '5 5 1 70' --slots 5 --gpus 2 --memory 70M
    has_resources '3 3 0 50' --slots 5 --cpus 3 --gpus none
    has_resources '2 4 3 50' --slots 2 --cpus 4 --gpus 0,1,7
    fails 2 '--gpus: GPU 1 is listed twice' falcon-exec --gpus 1,1
    fails 1 'has 1 cpu' falcon-submit --local --cpus 2 true
}

@test "an executor that cannot learn its end says so, and takes only tasks that request no time" {
    start_switch
    SLURM_JOB_ID=8 SLURM_JOB_END_TIME='' PATH=$BUILD/bin background falcon-exec 2>log
    same "$(falcon-submit --cpus 1 echo ran)" ran
    has "$(<log)" 'cannot tell when Slurm job 8 ends: cannot run squeue'
    fails 3 'no task' falcon-submit --time-request 1s --queue-timeout 0.5 touch ran
    [ ! -e ran ]
}

guard_is_not() {
    local guard
    guard=$(pgrep -P "$pid" falcon-guard) && [ "$guard" != "$1" ]
}

@test "an executor that starts itself again keeps its time limit" {
    start_switch
    start_executor 1 --time-limit 1000
    sleep 2
    guard=$(pgrep -P "$pid" falcon-guard)
    kill -KILL "$guard"
    eventually guard_is_not "$guard"
    eventually shows .slots 1
    [ "$(falcon-swctl status --json | jq '.executors[0].time_left_s | . > 800 and . < 998.5')" = true ]
}
