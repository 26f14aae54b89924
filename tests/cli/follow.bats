#!/usr/bin/env bats
# --follow, which prints a detached job's output as it comes.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

shows() {
    [ "$(xargs <"$1")" = "$2" ]
}

copies() {
    find "$FALCON_DIR/jobs" -name 'output-*' | wc -l
}

has_no_copies() {
    [ "$(copies)" = 0 ]
}

@test "lines show while their task runs, each once, to every follower" {
    job=$(falcon-submit --detach -j1 --shell "$AWAIT echo start{}; echo err{} >&2; printf half; await go{}; echo whole; printf end; exit {}" ::: 0 5)
    eventually job_has "$job" .running 1
    sleep 0.3
    same "$(copies)" 0
    background falcon-submit --follow "$job" >early 2>errors
    early=$pid
    eventually shows early start0
    eventually shows errors err0
    touch go0
    eventually shows early 'start0 halfwhole endstart5'
    background falcon-submit --follow "$job" --tag >late 2>/dev/null
    eventually shows late '0 start0 0 halfwhole 0 end 5 start5'
    same "$(copies)" 2
    touch go5
    finish "$early"
    same "$status" 1
    finish "$pid"
    same "$status $(xargs <late)" '1 0 start0 0 halfwhole 0 end 5 start5 5 halfwhole 5 end'
    run -1 sh -c "falcon-submit --wait $job >waited 2>waited-errors"
    cmp early waited
    cmp errors waited-errors
    same "$(copies)" 0
}

@test "a large output arrives whole, and its copy goes when its task ends" {
    job=$(falcon-submit --detach -j1 --shell ::: "$AWAIT seq 1500000; await go; seq 1500001 2000000" "$AWAIT await end")
    background falcon-submit --follow "$job" >out
    eventually has_lines out 1500000
    touch go
    eventually has_lines out 2000000
    eventually has_no_copies
    touch end
    finish "$pid"
    seq 2000000 | cmp - out
}

@test "many short tasks are each printed once" {
    job=$(falcon-submit --detach -j4 --array 1-150 --shell 'echo {}a; sleep 0.0$(({} % 10)); echo {}b')
    falcon-submit --follow "$job" >out
    same "$(sort out | xargs)" "$(lines {1..150}{a,b} | sort | xargs)"
}

@test "-k keeps its order, past tasks that the log lists" {
    script="$AWAIT echo a{}; await go{}; echo b{}"
    touch go1 go3
    falcon-submit --joblog log --shell "$script" ::: 1
    job=$(falcon-submit --detach -k -j3 --joblog log --resume --shell "$script" ::: 1 2 3 4)
    background falcon-submit --follow "$job" >out
    eventually job_has "$job" .finished 1
    eventually shows out a2
    touch go2
    eventually shows out 'a2 b2 a3 b3 a4'
    touch go4
    finish "$pid"
    shows out 'a2 b2 a3 b3 a4 b4'
}

@test "--json prints each result when its task ends" {
    job=$(falcon-submit --detach -j1 --shell "$AWAIT echo {}; await {}" ::: . go)
    background falcon-submit --follow "$job" --json >out
    eventually has_lines out 1
    touch go
    finish "$pid"
    falcon-submit --wait "$job" --json | cmp - out
    same "$(jq -j .stdout out)" $'.\ngo'
}

@test "a retry is printed from its start, whether or not it was seen to run" {
    job=$(falcon-submit --detach --retries 2 --shell "$AWAIT"' echo same; [ $FALCON_ATTEMPT = 3 ] || ! await go$FALCON_ATTEMPT')
    background falcon-submit --follow "$job" >out 2>errors
    eventually shows out same
    touch go1
    eventually shows out 'same same'
    touch go2
    finish "$pid"
    same "$status $(xargs <out) $(grep -c 'task 1 has started again' errors)" '0 same same same 2'
}

@test "a follower exits as --wait does when the job is interrupted or cancelled" {
    job=$(falcon-submit --detach -j1 --shell ::: 'echo one' "$NOTE_RUNNER $AWAIT echo two; await go")
    background falcon-submit --follow "$job" >out 2>errors
    eventually shows out 'one two'
    kill -KILL "$(cat runner)"
    finish "$pid"
    same "$status" 3
    has "$(<errors)" interrupted
    fails 3 interrupted falcon-submit --follow "$job"
    same "$(printed) $(copies)" 'one 1'
    falcon-submit --continue "$job"
    same "$(copies)" 0
    background falcon-submit --follow "$job" >out 2>errors
    eventually shows out 'one two'
    falcon-submit --cancel "$job"
    finish "$pid"
    same "$status $(<errors) $(copies)" "1 falcon-submit: job $job was cancelled 0"
}

@test "a follower that lags goes on with a job that has been continued meanwhile" {
    job=$(falcon-submit --detach -j1 --shell ::: 'echo one' 'cat mended' 'echo three' "$AWAIT cat first; await go; echo last")
    echo old >first
    background falcon-submit --follow "$job" >out 2>/dev/null
    eventually shows out 'one three old'
    kill -STOP "$pid"
    falcon-submit --cancel "$job"
    echo two >mended && echo new >first && touch go
    falcon-submit --continue "$job" --resume-failed
    falcon-submit --wait "$job"
    kill -CONT "$pid"
    finish "$pid"
    same "$status $(xargs <out)" '0 one three old two new last'
}

@test "a follower that lags still prints a job that has been pruned" {
    job=$(falcon-submit --detach --shell "$AWAIT echo one; await go; echo two")
    background falcon-submit --follow "$job" >out 2>errors
    eventually shows out one
    kill -STOP "$pid"
    touch go
    falcon-submit --wait "$job"
    falcon-submit --prune 0
    kill -CONT "$pid"
    finish "$pid"
    same "$status $(xargs <out)" '3 one two'
    has "$(<errors)" 'has been removed'
}

@test "a job whose submitter locks the whole file, as version 0.1.0 does, can be followed" {
    job=$(falcon-submit --detach echo ::: a)
    falcon-submit --wait "$job"
    rm "$FALCON_DIR/jobs/$job"/{end,status}.json
    background python3 -c 'import fcntl, sys, time
lock = open(sys.argv[1], "r+")
fcntl.lockf(lock, fcntl.LOCK_EX)
time.sleep(60)' "$FALCON_DIR/jobs/$job/lock"
    holder=$pid
    eventually job_has "$job" '[.state, .total, (.reason | test("does not report"))]' '["running",null,true]'
    background falcon-submit --follow "$job" >out
    eventually has_lines out 1
    kill "$holder"
    same "$(<out)" a
}

@test "a follower ends with its reader, and the job goes on" {
    job=$(falcon-submit --detach --shell "$AWAIT echo ready; await go")
    timeout 20 falcon-submit --follow "$job" | grep -q ready
    same "${PIPESTATUS[0]} $(of_job "$job" .running)" '141 1'
}

@test "the submitter's warnings show as they come, and a job that has not started can be followed" {
    first=$(falcon-submit --detach --shell "$AWAIT await go")
    job=$(printf 'a\r\n' | falcon-submit --detach --after "$first" --worker --shell "$AWAIT read -r x; await end; echo answer")
    background falcon-submit --follow "$job" --tag >out 2>errors
    touch go
    eventually grep -q 'ends in CR' errors
    touch end
    finish "$pid"
    same "$status $(<out) $(wc -l <errors)" $'0 a\r\tanswer 1'
}
