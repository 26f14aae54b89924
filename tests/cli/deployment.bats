#!/usr/bin/env bats
# The examples for running a cluster. Stand-ins take the place of ssh, srun, cron and systemd.
# shellcheck disable=SC2016,SC2154 # expanded by the stand-ins; variables set by common.bash

load ../support/common

stand_in() {
    mkdir -p bin
    lines '#!/bin/sh' "$2" >"bin/$1"
    chmod +x "bin/$1"
    PATH=$PWD/bin:$PATH
}

start_unit() {
    read -ra words < <(sed -n 's|^ExecStart=/usr/local/bin/||p' "$ROOT/examples/$1" | sed s/0.0.0.0:7411/127.0.0.1:0/)
    background "${words[@]}"
}

@test "the units' commands make a cluster, which drains at SIGTERM" {
    start_unit falcon-switch.service
    eventually falcon-swctl status
    start_unit falcon-exec.service
    falcon-submit --shell "kill $pid; sleep 0.2"
    finish "$pid"
    same "$status" 143
}

@test "the crontab's commands do their work in silence" {
    mkdir logs && echo one >"logs/it's.log"
    while read -r command; do
        same "$(env -i FALCON_DIR="$FALCON_DIR" PATH="$PATH" sh -c "$command" 2>&1 </dev/null; echo $?)" 0
    done < <(sed -En 's/^(@reboot|[0-9]+( [0-9*]+){4}) //p' "$ROOT/examples/crontab")
    same "$(zcat logs/*.gz) $(wc -l <compress.joblog)" 'one 2'
}

@test "the sbatch script serves until it is idle" {
    stand_in srun 'shift; exec "$@"'
    start_switch
    IDLE=2 background "$ROOT/examples/executors.sbatch" "$address"
    same "$(falcon-submit echo served)" served
    finish "$pid"
    same "$status" 0
}

@test "the ssh script brings the key, and starts executors" {
    stand_in ssh 'FALCON_DIR=$PWD/$1 exec sh -c "$2"'
    start_switch
    IDLE=3 "$ROOT/examples/ssh-executors.sh" "$address" one two 3>&-
    eventually counter_is waiting_slots $((2 * $(nproc)))
    same "$(falcon-submit echo served) $(stat -c %a two/key)" 'served 600'
    eventually counter_is waiting_slots 0
}
