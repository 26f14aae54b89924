#!/usr/bin/env bats
# Memory limits, in a real cgroup of version 2.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common

teardown() {
    end_started
    [ -z "${group:-}" ] || eventually remove_group
}

remove_group() {
    find "$group" -depth -type d -exec rmdir {} + 2>/dev/null
}

# Leaves a new, empty cgroup in $group, and writes ./inside, which runs a command there.
make_group() {
    local parent
    parent=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
    parent=${parent%/}
    until [ -w "$parent/cgroup.procs" ] && grep -qsw memory "$parent/cgroup.subtree_control"; do
        [ "$parent" != /sys/fs/cgroup ] || skip "there is no writable cgroup of version 2 with the memory controller"
        parent=${parent%/*}
    done
    group=$(mktemp -d "$parent/test.XXXXXX")
    lines '#!/bin/sh' "echo 0 >'$group/cgroup.procs' && exec \"\$@\"" >inside
    chmod +x inside
}

is_as_found() {
    [ -z "$(find "$group" -mindepth 1 -type d)$(cat "$group/cgroup.subtree_control")" ]
}

start_executor_inside() {
    start_switch
    background ./inside falcon-exec --slots 2 --memory 1G
    eventually counter_is waiting_slots 2
}

# A script for a task: `hold MIB` has that much memory until its stdout is read or closed.
HOLD='hold() { dd if=/dev/zero bs="$1"M count=1 status=none; };'

@test "a task over its request is killed whole, and the others go on" {
    make_group
    ./inside falcon-submit --local -k --json --memory 64MiB -- \
        sh -c "$HOLD"'sleep 100 >/dev/null 2>&1 & echo $! >sleeper.$1; hold $1 >/dev/null; echo done' sh ::: 100 20 >results || true
    same "$(jq -c '[.exit, .error, .stdout]' results)" "$(lines '[137,"out of memory",""]' '[0,null,"done\n"]')"
    is_gone "$(cat sleeper.100)"
    is_gone "$(cat sleeper.20)"
    is_as_found
}

@test "a request too small to load a program fails only that task" {
    make_group
    start_executor_inside
    same "$(falcon-submit --json --memory 1 true | jq -r .error)" 'out of memory'
    same "$(falcon-submit --json --memory 50M ./missing | jq .exit)" 127
    same "$(falcon-submit --memory 50M echo fine)" fine
}

@test "only a task that asks for memory gets a cgroup, and it cannot swap" {
    make_group
    start_executor_inside
    falcon-submit --cpus 1 true
    is_as_found
    same "$(falcon-submit --memory 64MiB sh -c 'cd "/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)"
        cat memory.max; cat memory.swap.max || echo 0' 2>/dev/null)" "$(lines 67108864 0)"
    has "$(falcon-submit cat /proc/self/cgroup)" /falcon.main
    same "$(find "$group/falcon.$pid" -mindepth 1 -type d)" ''
}

@test "the peak covers children that run at once, and not the page cache" {
    make_group
    start_executor_inside
    falcon-submit --json --memory 300M sh -c "$HOLD"'
        for i in 1 2 3; do hold 40 | { head -c1 >/dev/null; touch full$i; '"$AWAIT"' await full1; await full2; await full3; sleep 1; } & done; wait' >result
    jq -e '.max_rss_bytes / 1048576 | . >= 120 and . < 160' result
    [ "$(stat -f -c %T .)" != tmpfs ] || skip "files in memory are no cache"
    falcon-submit --json --memory 60M sh -c 'dd if=/dev/zero of=big bs=1M count=100 oflag=dsync; sleep 0.5' >result
    jq -e '.exit == 0 and .max_rss_bytes < 40e6' result
}

@test "a worker over its request fails its task, and the next task gets a new one" {
    make_group
    ./inside falcon-submit --local -j1 -k --json --memory 64MiB --worker -- \
        sh -c "$HOLD"'while read -r size; do hold $size >/dev/null; echo $size; done' ::: 10 100 20 >results || true
    same "$(jq -c '[.exit, .error]' results)" "$(lines '[0,null]' '[137,"out of memory"]' '[0,null]')"
    is_as_found
}

@test "the cgroups of an executor that is killed are removed, with their daemons" {
    make_group
    start_executor_inside
    executor=$pid
    background falcon-submit --memory 50M sh -c 'setsid -f sh -c "echo \$\$ >daemon; exec sleep 100" >/dev/null 2>&1; sleep 100'
    eventually test -s daemon
    kill -KILL "$executor"
    eventually is_as_found
    is_gone "$(cat daemon)"
}

@test "what is left when the watchdog dies too is removed by the next executor" {
    make_group
    start_executor_inside
    executor=$pid
    background falcon-submit --memory 50M sh -c 'setsid -f sh -c "echo \$\$ >daemon; exec sleep 100" >/dev/null 2>&1; sleep 100'
    eventually test -s daemon
    kill -STOP "$executor"
    kill -KILL "$(pgrep -P "$executor" -x falcon-guard)" "$executor"
    finish "$executor"
    [ -d "$group/falcon.$executor" ]
    sh -c 'echo 0 >"$0/falcon.main/cgroup.procs" && exec falcon-submit --local --memory 50M true' "$group"
    is_gone "$(cat daemon)"
    is_as_found
}

@test "a nested job's task that runs out of memory does not fail the outer task" {
    make_group
    ./inside falcon-submit --local --json --memory 400M -- falcon-submit --local --json --memory 30M -- \
        sh -c "$HOLD hold 60 >/dev/null" >result || true
    same "$(jq -c '[.exit, .error, (.stdout | fromjson.error)]' result)" '[1,null,"out of memory"]'
    is_as_found
}

@test "a cgroup that holds another program is left alone, and the task runs without a limit" {
    make_group
    background ./inside sleep 100
    eventually grep -qx "$pid" "$group/cgroup.procs"
    ./inside falcon-submit --local --memory 20M sh -c "$HOLD hold 50 >/dev/null; cat /proc/self/cgroup" >seen 2>errors
    same "$(sed -n 's|^0::|/sys/fs/cgroup|p' seen)$(cat errors)" "$group"
}

@test "a cgroup that systemd has marked as delegated may hold a script and two of its jobs" {
    make_group
    python3 -c 'import os, sys; os.setxattr(sys.argv[1], "user.delegate", b"1")' "$group" || skip "cgroups take no attributes"
    export TASK="$AWAIT $HOLD"' touch up$0; await up1; await up2; hold 60 >/dev/null'
    ./inside sh -c 'for i in 1 2; do falcon-submit --local --json --memory 30M sh -c "$TASK" $i & done; wait' >results
    same "$(jq -r .error results)" "$(lines 'out of memory' 'out of memory')"
    is_as_found
}
