#!/usr/bin/env bats
# The GPUs and cpus that commands and workers get.
# shellcheck disable=SC2016,SC2154,SC2030,SC2031 # expanded by the tasks' shells; variables set by common.bash

load ../support/common

# A script for a task: `use` fails if another process has one of its GPUs, and `leave` frees them.
USE='use() { for g in $(echo $CUDA_VISIBLE_DEVICES | tr , " "); do mkdir gpu$g || { touch shared; exit 9; }; done; };
leave() { for g in $(echo $CUDA_VISIBLE_DEVICES | tr , " "); do rmdir gpu$g; done; };'

SHOW='echo "${CUDA_VISIBLE_DEVICES-unset}/${ROCR_VISIBLE_DEVICES-unset}/${HIP_VISIBLE_DEVICES-unset}/${GPU_DEVICE_ORDINAL-unset}"'
AFFINITY='sed -n "s/^Cpus_allowed_list:.//p" /proc/self/status'

without_real_gpus() {
    if [ -e /dev/kfd ] || [ -e /dev/nvidiactl ]; then skip "this host has GPUs of its own"; fi
    unset CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
}

# Keeps the test to two cpus, in $two. A level of its own keeps other tests' locks out of its way.
with_two_cpus() {
    two=$(awk '/^Cpus_allowed_list/ { n = split($2, parts, ",")
        for (i = 1; i <= n; i++) { m = split(parts[i], r, "-"); for (c = r[1]; c <= r[m]; c++) print c } }' /proc/self/status | head -n2)
    [ "$(wc -l <<<"$two")" = 2 ] || skip "it takes two cpus"
    taskset -pc "${two/$'\n'/,}" "$BASHPID" >/dev/null
    export FALCON_CPU_LEVEL=$((1000 + BASHPID % 60000))
}

has_lines() {
    [ -e "$2" ] && [ "$(wc -l <"$2")" -ge "$1" ]
}

@test "tasks that run at once have different GPUs, under the names of both vendors" {
    without_real_gpus
    start_switch
    start_executor 4 --gpus 4,5,GPU-ab12
    lines '{"gpus":2}' '{"gpus":1}' |
        jq -c --arg s "$AWAIT $SHOW; touch up\$FALCON_TASK; await up1; await up2" '.shell = $s' >tasks
    falcon-submit -k --tasks tasks >seen
    [[ $(paste -sd' ' seen) =~ ^(4,5/4,5/0,1/0,1\ GPU-ab12/GPU-ab12/0/0|5,GPU-ab12/5,GPU-ab12/0,1/0,1\ 4/4/0/0)$ ]]
    seq 30 | jq -c --arg s "$USE use; sleep 0.01; leave" '{shell: $s, gpus: (. % 3 + 1)}' >tasks
    falcon-submit --tasks tasks
}

@test "on AMD, only ROCr's list has ids, and a nested job finds the same GPU" {
    without_real_gpus
    export ROCR_VISIBLE_DEVICES=2,3,6 HIP_VISIBLE_DEVICES=1,2
    same "$(falcon-submit --local --gpus 2 sh -c "$SHOW")" 0,1/3,6/0,1/0,1
    same "$(falcon-submit --local --gpus 1 -- falcon-submit --local --gpus 1 printenv ROCR_VISIBLE_DEVICES)" 3
}

@test "a task that asks for no GPU sees none, unless GPUs play no part" {
    without_real_gpus
    same "$(falcon-submit --local --cpus 1 sh -c "$SHOW")" unset/unset/unset/unset
    start_switch
    CUDA_VISIBLE_DEVICES=0,1 start_executor 3
    same "$(falcon-submit sh -c "$SHOW")" 0,1/unset/unset/unset
    same "$(falcon-submit --cpus 1 sh -c "$SHOW")" ///
    jq -nc --arg s "$SHOW" '{shell: "true", cpus: 1}, {shell: $s}' >tasks
    same "$(falcon-submit --tasks tasks)" ///
    background falcon-submit --gpus 1 sh -c "$AWAIT touch up; await go"
    eventually test -e up
    same "$(falcon-submit sh -c "$SHOW")" ///
    touch go
    finish "$pid"
    same "$(falcon-submit sh -c "$SHOW")" 0,1/unset/unset/unset
    start_executor 1 --gpus 3 --provide told
    same "$(falcon-submit --require told sh -c "$SHOW")" ///
}

@test "a task cannot replace the GPUs it is given, and is told if it names some without asking" {
    without_real_gpus
    export CUDA_VISIBLE_DEVICES=4
    fails 0 "own CUDA_VISIBLE_DEVICES is replaced" falcon-submit --local --gpus 1 --env CUDA_VISIBLE_DEVICES=0 sh -c "$SHOW"
    same "$(printed)" 4/4/0/0
    jq -nc --arg s "$SHOW" '{shell: $s, gpus: 1, env: {HIP_VISIBLE_DEVICES: "3"}}' >tasks
    fails 0 "own HIP_VISIBLE_DEVICES is replaced" falcon-submit --local --tasks tasks
    same "$(printed)" 4/4/0/0
    fails 0 "may use a GPU that another task is given" falcon-submit --local --cpus 1 --env CUDA_VISIBLE_DEVICES printenv CUDA_VISIBLE_DEVICES
    same "$(printed)" 4
    fails 0 "may use a GPU that another task is given" falcon-submit --local --cpus 1 --env CUDA_VISIBLE_DEVICES --worker cat ::: 1
    same "$(falcon-submit --local --cpus 1 --env CUDA_VISIBLE_DEVICES=-1 true 2>&1)" ''
}

@test "a task that asks for cpus gets their number, over an inherited OMP_NUM_THREADS only" {
    start_switch
    start_executor 2 --cpus 3000
    export OMP_NUM_THREADS=7
    show='echo $FALCON_CPUS $OMP_NUM_THREADS'
    same "$(falcon-submit --cpus 3 sh -c "$show")" '3 3'
    same "$(falcon-submit --memory 1G sh -c "$show")" '1 7'
    same "$(falcon-submit --cpus 3 --env OMP_NUM_THREADS=2 sh -c "$show")" '3 2'
    same "$(jq -nc --arg s "$show" '{shell: $s, cpus: 3, env: {OMP_NUM_THREADS: "5"}}' | falcon-submit --tasks -)" '3 5'
    same "$(falcon-submit --cpus 2000 sh -c "$AFFINITY")" "$(sh -c "$AFFINITY")"
}

@test "tasks are bound to different cpus while there are real ones, and then left unbound" {
    with_two_cpus
    start_switch
    start_executor 3
    falcon-submit --cpus 1 sh -c "$AWAIT $AFFINITY; touch up\$0; await up1; await up2; await up3" ::: 1 2 3 >seen
    same "$(sort seen)" "$(lines "$two" "$(sh -c "$AFFINITY")" | sort)"
    same "$(falcon-submit --cpus 1 nproc) $(falcon-submit sh -c "$AFFINITY")" "1 $(sh -c "$AFFINITY")"
}

@test "two local jobs bind to different cpus, and a nested job divides its task's" {
    with_two_cpus
    FALCON_DIR=$PWD/other background falcon-submit --local --cpus 1 sh -c "$AWAIT $AFFINITY >>seen; await go"
    eventually test -s seen
    falcon-submit --local --cpus 1 sh -c "$AFFINITY" >>seen
    touch go
    finish "$pid"
    same "$(sort -n seen)" "$two"
    export TASK="$AWAIT $AFFINITY; touch up\$FALCON_TASK; await up1; await up2"
    falcon-submit --local -j2 --cpus 2 sh -c 'falcon-submit --local -j2 --cpus 1 sh -c "$TASK" ::: 1 2' >seen
    same "$(sort -n seen)" "$two"
}

@test "a task is bound even if another executor's task has all the cpus" {
    with_two_cpus
    background falcon-submit --local --cpus 2 sh -c "$AWAIT touch up; await go"
    eventually test -e up
    falcon-submit --local --cpus 1 sh -c "$AWAIT $AFFINITY; touch up\$0; await up1; await up2" ::: 1 2 >seen
    touch go
    finish "$pid"
    same "$(sort -n seen)" "$two"
}

@test "local jobs take turns with the host's GPUs" {
    without_real_gpus
    export CUDA_VISIBLE_DEVICES=0,1
    task="$USE $AWAIT"' use; echo $CUDA_VISIBLE_DEVICES >>started; await go$CUDA_VISIBLE_DEVICES; leave'
    first=$(falcon-submit --detach --gpus 1 sh -c "$task")
    eventually has_lines 1 started
    background falcon-submit --gpus 1 sh -c "$task"
    second=$pid
    eventually has_lines 2 started
    background falcon-submit --gpus 1 sh -c "$task" 2>errors
    eventually grep -q 'waits for a GPU that another of your jobs' errors
    touch go1
    finish "$pid"
    same "$status $(paste -sd' ' started) $(wc -l <errors)" '0 0 1 1 1'
    finish "$second"
    touch go0
    falcon-submit --wait "$first"
}

@test "a GPU is free again when the job that had it is killed" {
    without_real_gpus
    export CUDA_VISIBLE_DEVICES=0
    background falcon-submit --gpus 1 sh -c 'echo $$ >task; exec sleep 100'
    eventually test -s task
    kill -KILL "$pid"
    same "$(timeout 20 falcon-submit --gpus 1 sh -c 'ps -o stat= -p "$(cat task)" | grep -v Z; echo ran' 2>/dev/null)" ran
}

@test "jobs that are nested in a task take turns with its GPU" {
    without_real_gpus
    export CUDA_VISIBLE_DEVICES=0 TASK="$USE use; sleep 0.2; leave; echo ran"
    same "$(timeout 20 falcon-submit --gpus 1 sh -c 'for i in 1 2; do falcon-submit --gpus 1 sh -c "$TASK" & done; wait' 2>/dev/null)" "$(lines ran ran)"
}

@test "executors that were told their GPUs do not lock them" {
    start_switch
    start_executor 1 --gpus 0 --node a
    start_executor 1 --gpus 0 --node b
    falcon-submit --gpus 1 sh -c "$AWAIT touch up\$0; await up1 && await up2" ::: 1 2
}

# It keeps its GPUs for a moment after its input ends.
WORKER="$USE"' use; echo $$ >>workers; while read -r _; do sleep 0.01; echo $$ $CUDA_VISIBLE_DEVICES $FALCON_CPUS; done; sleep 0.3; leave'

@test "workers keep their GPUs and cpus from task to task" {
    without_real_gpus
    start_switch
    start_executor 8 --gpus 0,1
    seq 60 | falcon-submit --worker --gpus 1 --cpus 2 -- sh -c "$WORKER" >answers
    same "$(wc -l <answers) $(wc -l <workers)" '60 2'
    same "$(sort -u answers | cut -d' ' -f2- | sort)" "$(lines '0 2' '1 2')"
}

@test "workers with GPUs stay warm while another job's commands come and go" {
    without_real_gpus
    start_switch
    start_executor 8 --gpus 0,1
    mkfifo values
    background sh -c 'exec falcon-submit "$@" <values >answers' sh --worker --gpus 1 -- sh -c "$WORKER"
    exec 5>values
    seq 4 >&5
    eventually has_lines 4 answers
    for round in $(seq 5 12); do
        rm -f up? go
        background falcon-submit sh -c "$AWAIT touch up\$0; await go" ::: 1 2 3 4 5 6 5>&-
        eventually test -e up1 -a -e up2 -a -e up3 -a -e up4 -a -e up5 -a -e up6
        echo "$round" >&5
        eventually has_lines "$round" answers
        touch go
        finish "$pid"
    done
    [ "$(wc -l <workers)" -le 2 ]
}

# idle_worker_gives_way REQUEST...: the request is for all that the executor has of something.
idle_worker_gives_way() {
    rm -f values answers workers
    mkfifo values
    background sh -c 'exec falcon-submit "$@" <values >answers' sh --worker "$@" -- sh -c "$WORKER"
    exec 5>values
    echo 1 >&5
    eventually test -s answers
    falcon-submit --cpus 1 true
    same "$(falcon-submit "$@" sh -c 'ps -o stat= -p "$(cat workers)"; echo ran')" ran
    echo 2 >&5
    eventually has_lines 2 answers
    same "$(falcon-submit --worker "$@" -- sh -c 'read -r _; ps -o stat= -p "$(tail -n1 workers)"; echo ran' ::: 1)" ran
    exec 5>&-
    finish "$pid"
    same "$status" 0
}

@test "an idle worker is gone before what it has goes to a command or another worker" {
    without_real_gpus
    start_switch
    start_executor 4 --gpus 0 --memory 1G --resource licence=1
    idle_worker_gives_way --gpus 1
    idle_worker_gives_way --memory 1G
    idle_worker_gives_way --resource licence=1
    [ ! -e shared ]
}

@test "a task that waits for a worker to exit can be cancelled" {
    without_real_gpus
    start_switch
    start_executor 2 --gpus 0
    mkfifo values
    background sh -c 'exec falcon-submit "$@" <values >answers' sh --worker --gpus 1 -- sh -c "$AWAIT cat; touch closed; await go"
    exec 5>values
    echo 1 >&5
    eventually test -s answers
    background falcon-submit --gpus 1 touch ran
    eventually test -e closed
    kill -TERM "$pid"
    finish "$pid"
    eventually counter_is waiting_slots 2
    touch go
    falcon-submit --gpus 1 true
    [ ! -e ran ]
}

@test "a local job's workers use the GPU that another job leaves them" {
    without_real_gpus
    export CUDA_VISIBLE_DEVICES=0,1
    background falcon-submit --gpus 1 sh -c "$USE $AWAIT use; await go; leave"
    eventually test -e gpu0
    seq 50 | falcon-submit -j2 --worker --gpus 1 -- sh -c "$WORKER" >answers 2>errors
    same "$(wc -l <answers) $(cut -d' ' -f2 answers | sort -u)" '50 1'
    touch go
}

@test "an idle worker gives its GPU to another local job that waits for it" {
    without_real_gpus
    export CUDA_VISIBLE_DEVICES=0
    mkfifo values
    background sh -c 'exec falcon-submit "$@" <values >answers' sh --worker --gpus 1 -- sh -c "$WORKER"
    exec 5>values
    echo 1 >&5
    eventually has_lines 1 answers
    falcon-submit --gpus 1 --queue-timeout 20 sh -c "$USE use; leave" 5>&-
    echo 2 >&5
    exec 5>&-
    finish "$pid"
    same "$status $(wc -l <answers) $(wc -l <workers)" '0 2 2'
}

@test "a sized function that has crashed its executor runs in isolation, with no word of GPUs" {
    without_real_gpus
    export CUDA_VISIBLE_DEVICES=0
    falcon-submit --plugin "$BUILD/tests/cli/plugin.so" --cpus 1 --json --function crash-once:abc >result
    same "$(jq -c '[.stdout, .stderr, .max_rss_bytes > 0]' result)" '["cba","",true]'
}
