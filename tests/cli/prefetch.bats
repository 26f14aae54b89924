#!/usr/bin/env bats
# Executors that fetch tasks ahead, and give them back.
# shellcheck disable=SC2154,SC2016 # variables set by common.bash; scripts for the tasks' shells

load ../support/common

setup_cluster() {
    start_switch
    start_executor 2 --node a --plugin "$BUILD/tests/cli/plugin.so"
    start_executor 2 --node b --plugin "$BUILD/tests/cli/plugin.so"
}

has_lines() {
    [ -e "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]
}

# repeat COUNT LINE
repeat() {
    yes "$2" | head -n "$1"
}

calls_of() {
    sed 's/.*/{"function": "&"}/'
}

# mix SHORT LONG: 200 short tasks open the windows. Three long ones then take all slots but one, so
# one executor is left with none for the 9 short tasks that follow.
mix() {
    repeat 200 "$1"
    for _ in 1 2 3; do
        echo "$2"
        repeat 3 "$1"
    done
}

# Prints the longest time, in ms, for which the tasks after the first 200 waited while none ran.
longest_gap() {
    sed 1d log | sort -k3,3n | awk '
        $4 < 5 && $1 > 200 && $3 - end > gap { gap = $3 - end }
        $4 < 5 && $3 + $4 > end { end = $3 + $4 }
        END { printf "%.0f\n", 1000 * gap }'
}

# waits_little ARGUMENT...: submits a mix. No run may leave a short task behind a long one. The
# kernel may hold any process up for longer than the bound, so one run that gives tasks back has to
# meet it.
waits_little() {
    local try before job gap
    for ((try = 0; try < 30; try++)); do
        rm -f log
        before=$(counter enqueued)
        background falcon-submit --joblog log "$@" >/dev/null
        job=$pid
        eventually has_lines log 210
        kill -KILL "$job"
        finish "$job"
        gap=$(longest_gap)
        echo "$gap ms, with $(($(counter enqueued) - before - 212)) tasks queued again"
        same "$(awk 'NR > 1 && $4 > 5' log)" ''
        [ "$gap" -gt 8 ] || ! counter_reaches enqueued $((before + 213)) || return 0
        eventually counter_is waiting_slots 4
    done
    return 1
}

@test "no function of 100 us waits behind one of 10 s while a slot is free" {
    setup_cluster
    mix spin:100us sleep:10s | calls_of >tasks
    waits_little --tasks tasks
}

@test "no short command waits behind one of 10 s while a slot is free" {
    setup_cluster
    # On a fast network the commands of a job with a log open no window, so functions do that.
    mix 0.0001 10 | sed '1,200s/.*/{"function": "spin:100us"}/; 201,$s/.*/{"argv": ["sleep", "&"]}/' >tasks
    waits_little --tasks tasks
}

@test "no short task of a worker waits behind one of 10 s while a slot is free" {
    setup_cluster
    mix short long >inputs
    waits_little --worker -a inputs -- sh -c 'while read -r x; do [ $x = short ] || sleep 10; echo; done'
}

@test "-j 1 keeps its order while tasks are fetched ahead and given back" {
    for n in $(seq 60); do
        repeat 30 spin:20us
        echo "spin:$((2000 + 50 * n))us"
    done | calls_of >tasks
    falcon-submit --local -j1 --json --tasks tasks | jq .seq | cmp - <(seq 1860)
    seq 2000 | falcon-submit --local -j1 --worker -- \
        sh -c 'while read -r n; do [ $((n % 40)) != 0 ] || sleep 0.00$((n / 40 % 4 + 1)); echo $n; done' |
        cmp - <(seq 2000)
}

@test "a task of a higher priority passes those that were fetched and wait" {
    start_switch
    start_executor 1 --plugin "$BUILD/tests/cli/plugin.so"
    { repeat 300 spin:20us && echo await:go && repeat 20 note:low; } | calls_of >tasks
    background falcon-submit --tasks tasks && low=$pid
    eventually counter_reaches dispatched 301
    eventually test -e awaiting
    background falcon-submit --priority 3 --function note:high
    eventually counter_reaches queued 2
    sleep 0.2
    touch go
    finish "$low"
    same "$status $(uniq -c calls | xargs)" '0 1 high 20 low'
}

@test "tasks that prefer a busy node are not fetched by an idle one" {
    setup_cluster
    falcon-swctl set policy=locality node-limit=65535 rack-limit=65535
    for _ in 1 2 3; do
        repeat 50 '{"function": "spin:100us", "prefer": "a"}'
        repeat 50 '{"function": "spin:100us", "prefer": "b"}'
        repeat 2 '{"function": "sleep:20ms", "prefer": "b"}'
    done >tasks
    falcon-submit -k --json --tasks tasks | jq -r .node | cmp - <(jq -r .prefer tasks)
}

@test "--halt starts nothing after a failure, however far the executor has fetched" {
    start_switch
    start_executor 2 --plugin "$BUILD/tests/cli/plugin.so"
    { echo await:go && repeat 300 noop && echo third-time:failed && repeat 100 note:extra; } | calls_of >tasks
    background falcon-submit --halt soon,fail=1 --json --tasks tasks >out 2>err
    eventually test -e failed
    sleep 0.5
    touch go
    finish "$pid"
    # A task that was given back may be passed, so only the order of the results tells.
    same "$status $(jq .seq out | tail -n2 | xargs)" '1 302 1'
    same "$(touch calls && wc -l <calls)" "$(jq 'select(.seq > 302).seq' out | wc -l)"
}

# block_after_fetching [OPTION]...: after about 300 short tasks, two wait for the file `go` in both
# slots of node a. The job's last 20 tasks write their numbers to the file `calls`.
block_after_fetching() {
    start_switch
    start_executor 2 --node a --plugin "$BUILD/tests/cli/plugin.so" && a=$pid
    { repeat 300 spin:20us && lines await:go await:go && seq -f note:%g 20; } | calls_of >tasks
    background falcon-submit --json --tasks tasks "$@" >out 2>err
    job=$pid
    eventually test -e awaiting
    eventually sh -c 'before=$(wc -l <out); sleep 0.5; [ "$(wc -l <out)" = "$before" ]'
}

finish_elsewhere() {
    background falcon-exec --slots 2 --node b --plugin "$BUILD/tests/cli/plugin.so"
    finish "$job"
    same "$(sort -n calls)" "$(seq 20)"
    same "$(jq -s 'map(.seq) | sort == [range(1; 323)]' out)" true
}

@test "an executor that drains leaves what it has fetched to others" {
    block_after_fetching
    early=$(wc -l <out) # a task that was given back may have been passed by a later one
    kill -TERM "$a"
    background sh -c "$AWAIT"' await calls; touch go'
    finish_elsewhere
    same "$status $(sed "1,${early}d" out | jq -r 'select(.seq > 302).node' | uniq) $(jq .attempts out | uniq)" '0 b 1'
}

@test "what a killed executor has fetched runs once elsewhere" {
    start_switch
    start_executor 1 --node a --plugin "$BUILD/tests/cli/plugin.so"
    seq 322 >inputs
    background falcon-submit --json --worker -a inputs -- sh -c 'while read -r n; do
        [ $n != 302 ] || ! mkdir killed || { kill -KILL '"$pid"'; exit; }
        [ $n -le 302 ] || echo $((n - 302)) >>calls
        echo
    done' >out 2>err
    job=$pid
    eventually test -e killed
    finish_elsewhere
    same "$status $(jq -r 'select(.seq > 301).node' out | uniq)" '0 b'
}

@test "--at-most-once loses only the tasks that had a slot" {
    block_after_fetching --at-most-once
    kill -KILL "$a"
    eventually is_gone "$a"
    finish_elsewhere
    same "$(jq 'select(.exit != 0).seq' out | sort | xargs)" '301 302'
}

@test "status shows no more busy slots than exist while tasks wait in an executor" {
    setup_cluster
    background falcon-submit --count 100000000 --function spin:100us
    eventually sh -c 'falcon-swctl status --json | jq -e "any(.executors[]; .busy_slots == 2)"' >/dev/null
    for _ in 1 2 3 4 5; do
        same "$(falcon-swctl status --json | jq 'all(.executors[]; .busy_slots <= .slots)')" true
        sleep 0.25
    done
}
