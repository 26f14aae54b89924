#!/usr/bin/env bats
# Executors and switches that die or hang.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common

@test "no task outlives an executor that is killed outright" {
    start_switch
    start_executor 2
    executor=$pid
    falcon-submit --array 1-20 true
    background falcon-submit --at-most-once --json --array 1-2 --shell 'trap "" TERM HUP; sleep 60 & echo $! >new{}; mv new{} child{}; wait' >out 2>&1
    eventually test -e child1 -a -e child2
    guard=$(pgrep -P "$executor" falcon-guard)
    kill -KILL "$executor"
    for process in "$(cat child1)" "$(cat child2)" "$guard"; do eventually is_gone "$process"; done
    finish "$pid"
    same "$status $(grep -c '"attempts":1,.*its executor was lost' out)" '1 2'
}

@test "a job goes over to a standby switch, and back" {
    start_switch
    first=$address
    mkdir standby && cp -p "$FALCON_DIR/key" standby
    FALCON_DIR=standby background falcon-swctl start --foreground --listen 127.0.0.1:0 >second
    eventually test -s second
    export FALCON_SWITCH
    FALCON_SWITCH=$first,$(cat second)
    start_executor 2
    background falcon-submit -k --array 1-200 --shell "$AWAIT"' echo {} | tee -a ran; sleep 0.02; [ {} -lt 100 ] || await killed' >out 2>&1
    eventually grep -qs 20 ran
    kill -KILL "$(switch_pid)"
    touch killed
    finish "$pid"
    same "$status $(cat out)" "0 $(seq 200)"
    same "$(sort -n ran)" "$(seq 200)"
    [ "$(FALCON_DIR=standby counter dispatched)" -gt 50 ]
    same "$(falcon-submit echo late)" late
    falcon-swctl start --listen "$first"
    same "$(falcon-submit echo back) $(counter_reaches dispatched 1 && echo there)" 'back there'
}

@test "a list of switches is refused if it is too long, or none answers" {
    start_switch
    falcon-swctl stop
    fails 3 'nor does any other' falcon-submit --switch "$address,$address" true
    fails 2 'at most 4' falcon-submit --switch "$address,$address,$address,$address,$address" true
}

@test "an executor with --idle-timeout leaves once it has had no task for that long" {
    start_switch
    start_executor 1 --idle-timeout 2
    falcon-submit sleep 2.5
    same "$(falcon-submit echo still)" still
    finish "$pid"
    same "$status $(counter waiting_slots)" '0 0'
    falcon-swctl stop
    fails 3 'does not answer' falcon-exec --switch "$address" --idle-timeout 1ms
}

@test "a small job passes one of 100,000 tasks, of which only a few wait" {
    start_switch
    start_executor 2
    background falcon-submit --array 1-100000 --shell 'echo {} >>begun; sleep 0.2'
    eventually grep -qsx 6 begun
    [ "$(counter queued)" -le 6 ]
    same "$(falcon-submit echo small)" small
}

# Leaves in ./tree the ids of processes in other groups and sessions, some deaf to SIGTERM.
ESCAPE='note="echo \$\$ >>tree; exec sleep 60"
    timeout 60 sh -c "$note" &
    (setsid sh -c "trap \"\" TERM; $note" &)
    timeout 60 setsid sh -c "trap \"\" TERM; exec >/dev/null 2>&1; $note" &
    wait'

tree_is_grown() {
    [ "$(wc -l <tree)" = 3 ]
}

@test "processes that leave a task's group are ended with it, however it ends" {
    start_switch
    start_executor 1
    executor=$pid
    for victim in submitter executor; do
        : >tree
        background falcon-submit --at-most-once --shell --no-replace "$ESCAPE"
        eventually tree_is_grown
        if [ $victim = submitter ]; then kill -KILL "$pid"; else kill -KILL "$executor"; fi
        while read -r process; do eventually is_gone "$process"; done <tree
    done
}
