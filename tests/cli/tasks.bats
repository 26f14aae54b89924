#!/usr/bin/env bats
# The surroundings and the life of a task.
# shellcheck disable=SC2016,SC2154 # text for the tasks' shells; variables set by common.bash

load ../support/common

@test "a task has the submitter's environment, PATH, directory and umask, and not the executor's" {
    start_switch
    LEAK=1 start_executor 1
    mkdir -p elsewhere/bin
    echo 'echo "$1 ${LEAK-unset} $MINE $EXTRA $(umask) $(pwd -P)"' >elsewhere/bin/no-shebang
    chmod +x elsewhere/bin/no-shebang
    cd elsewhere
    same "$(umask 027 && MINE='a b' PATH=$PATH:bin falcon-submit --env MINE --env EXTRA=x=y no-shebang arg)" \
        "arg unset a b x=y 0027 $(pwd -P)"
    same "$(env -i "FALCON_DIR=$FALCON_DIR" "$BUILD/bin/falcon-submit" env <&- | grep -vE '^FALCON_(JOB|TASK|ATTEMPT|NODE|SLOT|CPUS|SCRATCH)=')" "FALCON_DIR=$FALCON_DIR"
}

@test "a task has the usual timer slack, and not the executor's" {
    same "$(falcon-submit cat /proc/self/timerslack_ns)" "$(cat /proc/self/timerslack_ns)"
}

@test "a task leads its own group, with default signals, the usual limit and three descriptors" {
    start_switch
    trap '' USR1
    ulimit -Sn 500
    start_executor 1 9</dev/null
    same "$(falcon-submit sh -c 'echo $(($(ps -o pgid= $$) - $$)) $(ulimit -Sn)')" '0 500'
    same "$(falcon-submit grep -c -E '^Sig(Blk|Ign):\s0+$' /proc/self/status)" 2
    same "$(falcon-submit ls /proc/self/fd | xargs)" '0 1 2 3'
}

peak_of() {
    falcon-submit "$@" --array 1-9 sh -c 'echo 1 >>log; sleep 0.3; echo -1 >>log'
    awk '{ now += $1; if (now > peak) peak = now } END { print peak }' log
    rm log
}

@test "-j and --slots limit the tasks that run at once" {
    same "$(peak_of -j3)" 3
    start_switch
    start_executor 4
    same "$(peak_of)" 4
    same "$(peak_of -j2)" 2
}

@test "-j1 runs tasks in order" {
    falcon-submit -j1 --array 1-300 --shell 'echo {} >>log'
    seq 300 | cmp - log
}

@test "hundreds of slots are all used" {
    mkfifo gate
    exec {gate}<>gate
    background falcon-submit -j300 --array 1-300 sh -c 'touch begun.$0; read -r _ <gate'
    eventually test -e begun.300
    seq 300 >&"$gate"
    finish "$pid"
    same "$status" 0
}

start_tree() {
    background falcon-submit sh -c "$1"' sleep 60 & echo $$ $! >pids.new; mv pids.new pids; wait' >out 2>err
    eventually test -e pids
}

tree_is_gone() {
    read -r shell sleeper <pids
    is_gone "$shell" && is_gone "$sleeper"
}

@test "a signal ends every process of a local job, and then the submitter by that signal" {
    for signal in INT TERM; do
        start_tree "trap '' TERM;"
        helpers=$(pgrep -P "$pid")
        kill -"$signal" "$pid"
        finish "$pid"
        same "$status" $((128 + $(kill -l "$signal")))
        tree_is_gone
        same "$(wc -w <<<"$helpers")" 2
        for helper in $helpers; do is_gone "$helper"; done
        same "$(cat err)" ''
        rm pids
    done
}

@test "nothing of a local job outlives a submitter that is killed" {
    start_tree ''
    helpers=$(pgrep -P "$pid")
    kill -KILL "$pid"
    eventually tree_is_gone
    for helper in $helpers; do eventually is_gone "$helper"; done
}

@test "a local job ends if its executor dies" {
    background falcon-submit sh -c 'kill -9 $PPID' 2>err
    finish "$pid"
    same "$status" 3
    has "$(cat err)" 'the private executor has died'
}

@test "an executor lets the tasks of a submitter that has gone tidy up, and serves on" {
    start_switch
    start_executor 1
    start_tree "trap 'touch tidied' TERM;"
    kill -KILL "$pid"
    eventually tree_is_gone
    [ -e tidied ]
    same "$(falcon-submit echo next)" next
}

@test "a process that holds none of the task's output still has its time to tidy up" {
    echo 'trap "sleep 0.2; touch tidied; exit" TERM; sleep 60 & wait' >child
    fails 1 'timed out' falcon-submit --tasks - <<<'{"shell": "sh child >log 2>&1; true", "timeout_s": 2}'
    [ -e tidied ]
}

@test "an executor that drains waits until a suspended submitter has its results" {
    start_switch
    start_executor 2
    executor=$pid
    background falcon-submit --shell "$AWAIT"' echo {} >>ran; touch begun.{}; await go.{}; [ {} != 2 ] || head -c 2000000 /dev/zero' ::: 1 2 3 >out 2>err
    job=$pid
    eventually test -e begun.2
    kill -STOP "$job"
    touch go.1 go.3
    eventually counter_reaches dispatched 3
    kill -TERM "$executor"
    touch go.2
    sleep 4 # by when the claim of task 3 has been given up
    kill -CONT "$job"
    finish "$executor"
    background falcon-exec
    finish "$job"
    same "$status $(sort ran | xargs) $(wc -c <out) $(cat err)" '0 1 2 3 2000000 '
}

@test "at SIGTERM an executor finishes what runs, and takes no more" {
    start_switch
    start_executor 2
    executor=$pid
    background falcon-submit sh -c "$AWAIT touch begun; await go && echo finished" >out
    eventually test -e begun
    kill -TERM "$executor"
    eventually counter_is waiting_slots 0
    touch go
    finish "$executor"
    same "$status" 143
    finish "$pid"
    same "$status $(cat out)" '0 finished'
}

@test "a task whose executor is lost runs again, and is reported once" {
    start_switch
    start_executor 1 --node first
    start_executor 1 --node second
    fails 0 'lost its executor' falcon-submit --json sh -c 'echo try; mkdir once 2>/dev/null && kill -INT $PPID && sleep 60; echo done'
    same "$(printed | jq -c '[.attempts, .stdout]')" '[2,"try\ndone\n"]'
}

@test "a task that kills its executors is given up after three" {
    start_switch
    for _ in 1 2 3 4; do start_executor 1; done
    fails 1 'its executor was lost, attempt 3' falcon-submit sh -c 'kill -9 $PPID; exec sleep 60'
    same "$(falcon-submit echo alive)" alive
}

@test "a suspended submitter holds no slot for long, and carries on afterwards" {
    start_switch
    start_executor 1
    background falcon-submit -k --array 1-40 --shell 'touch begun; sleep 0.02; echo {} | tee -a log' >out
    eventually test -e begun
    kill -STOP "$pid"
    same "$(falcon-submit echo other)" other
    kill -CONT "$pid"
    finish "$pid"
    same "$status" 0
    seq 40 | cmp - out
    sort -n log | cmp - out
}
