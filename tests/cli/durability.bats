#!/usr/bin/env bats
# A log lists a task only once the task's output is safe.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

# The executor is started apart, so that limits and tracing apply to the submitter alone.
start_cluster() {
    start_switch
    start_executor 2
}

@test "output that is still in a pipe is not logged, whatever the signal" {
    mkfifo pipe
    job=(falcon-submit -j1 --joblog log --resume --array 1-9 --shell "$AWAIT"' [ {} != 9 ] || { touch last; await go; }; echo {}')
    for signal in TERM INT KILL USR1; do
        rm -f log last go
        exec 7<>pipe
        background "${job[@]}" >pipe 7>&-
        eventually test -e last
        read -r -u 7 && read -r -u 7
        eventually has_lines log 3
        kill -"$signal" "$pid"
        finish "$pid"
        exec 7>&-
        touch go
        same "$(logged | xargs), $("${job[@]}" | xargs)" '1 2, 3 4 5 6 7 8 9'
    done
}

@test "a submitter that is killed while a pipe is full leaves no half line in it" {
    mkfifo pipe
    exec 7<>pipe
    background falcon-submit --joblog log seq -f 'line %g.' 100000 >pipe 7>&-
    exec 8<pipe
    read -r -u 8
    exec 7>&-
    kill -KILL "$pid"
    finish "$pid"
    same "$(grep -cv '^line [0-9]*\.$' <&8) $(logged)" '0 '
}

@test "a reader that leaves ends the job by SIGPIPE, and what it did not take is run again" {
    job=(falcon-submit -j1 --joblog log --resume --array 1-4 --shell "$AWAIT"' [ {} != 4 ] || { touch last; await gone; exit; }; echo {}')
    "${job[@]}" | { read -r && eventually test -e last && exec <&- && touch gone; }
    same "${PIPESTATUS[0]} $(logged)" '141 1'
    same "$("${job[@]}" | xargs)" '2 3'
}

@test "a job does not wait for a reader that waits for it to exit" {
    mkfifo pipe
    exec 7<>pipe
    falcon-submit --joblog log echo ::: a b >pipe
    same "$(logged | xargs)" '1 2'
}

@test "after SIGTERM, what -k held is printed and logged, and nothing is printed twice" {
    job=(falcon-submit -k -j2 --joblog log --resume --array 1-30 --shell "$AWAIT"' case {} in 1) await go;; 30) touch last; await go;; esac; echo {}')
    background "${job[@]}" >out
    eventually test -e last
    same "$(logged)" ''
    kill "$pid"
    finish "$pid"
    same "$(logged)" "$(seq 2 29)"
    touch go
    "${job[@]}" >>out
    same "$(sort -n out)" "$(seq 30)"
}

@test "output that a full disk refuses is not logged, and leaves no half line" {
    start_cluster
    for form in -k --json --tag --line-buffer; do
        rm -f log
        job=(falcon-submit "$form" --joblog log --resume --array 1-20 seq -f 'line %g.' {}001 {}300)
        fails 3 'cannot write to stdout: File too large' prlimit --fsize=20000 "${job[@]}"
        printed >out
        same "$(tail -c1 out | wc -l)" 1
        "${job[@]}" >>out
        same "$(grep -o 'line [0-9]*\.' out | sort -u | wc -l)" 6000
    done
    fails 3 'No space left' sh -c 'falcon-submit --joblog log echo ::: a b >/dev/full'
    run -3 sh -c 'falcon-submit --joblog +log --shell "echo lost >&2" 2>/dev/full'
    same "$(logged)" ''
}

@test "a resumed job ends a line that a kill has torn, and adds nothing to other output" {
    falcon-submit --joblog log echo ::: one >out
    printf tw >>out
    falcon-submit --joblog log --resume echo ::: one two >>out
    same "$(cat out)" "$(lines one tw two)"
    {
        falcon-submit --joblog log printf ::: a
        falcon-submit --joblog log --resume printf ::: a b
        falcon-submit --joblog log --resume printf ::: a b '\0\n'
        falcon-submit --joblog other printf ::: c
        falcon-submit --joblog new --resume echo ::: d
    } >out
    printf 'ab\0\ncd\n' | cmp - out
}

@test "a task is not logged unless its output file could be synced" {
    needs_strace
    start_cluster
    fails 3 'cannot write to stdout: Input/output error' \
        traced -P "$BATS_TEST_TMPDIR/stdout" -e inject=fdatasync:error=EIO falcon-submit --joblog log echo ::: a b
    same "$(logged)" ''
}

@test "a task is not logged or journaled unless its results could be synced" {
    needs_strace
    start_cluster
    for file in 1/stdout 1/result.json 1 ''; do
        rm -rf results && mkdir results
        fails 3 'Input/output error' traced -P "$PWD/results${file:+/$file}" -e inject=fsync:error=EIO falcon-submit --joblog log --results results true
        same "$(logged)" ''
    done
    id=$(traced -P "$PWD/results/1/stderr" -e inject=fsync:error=EIO falcon-submit --detach --results results true)
    same "$(of_job "$id" '[.state, .finished]')" '["aborted",0]'
    traced -e trace=syncfs falcon-submit --joblog log --results many --function noop --count 500
    grep -q 'syncfs(.*many>' trace
    same "$(logged)" "$(seq 500)"
}

@test "a detached job does not log output that only an unsynced journal has" {
    needs_strace
    start_cluster
    id=$(traced -P "$FALCON_DIR/jobs/1/journal" -e inject=fdatasync:error=EIO falcon-submit --detach --joblog log echo a)
    same "$(of_job "$id" .state) $(logged)" '"aborted" '
    falcon-submit --continue "$id"
    same "$(falcon-submit --wait "$id") $(logged)" 'a 1'
}

@test "tasks go on while a sync is slow, and are not logged before it ends" {
    needs_strace
    start_cluster
    touch out
    background traced -P "$PWD/out" -e inject=fdatasync:delay_exit=5s:when=1 falcon-submit -j1 --joblog log --array 1-20 --shell 'sleep 0.01; echo {}' >out
    eventually has_lines out 20
    same "$(logged)" ''
    finish "$pid"
    same "$status $(logged)" "0 $(seq 20)"
}

@test "the log and the journal are synced about once a second, however many tasks end" {
    needs_strace
    start_cluster
    began=$SECONDS
    traced -e trace=fsync,fdatasync falcon-submit --detach -j1 --joblog log --count 250 --function sleep:10ms
    for file in log journal; do
        syncs=$(grep -c "fdatasync(.*/$file>" trace)
        [ "$syncs" -ge 3 ]
        [ "$syncs" -le $((SECONDS - began + 3)) ]
    done
    for directory in "$PWD" "$FALCON_DIR" "$FALCON_DIR/jobs" "$FALCON_DIR/jobs/1"; do
        grep -q "fsync([0-9]*<$directory>" trace
    done
}

# Prints a first task that waits for the file `go`, $1 calls that fail with a message, and a last
# task that makes the file `last`.
slow_first() {
    jq -nc --arg shell "$AWAIT await go; echo first" '{$shell}'
    seq -f '{"function":"sleep:%.0fx"}' "$1"
    lines '{"shell":"printf last; touch last"}'
}

@test "under -k a slow first task holds up no other, and memory stays bounded" {
    slow_first 150000 >tasks
    background falcon-submit -k -j4 --json --joblog log --tasks tasks >out 2>/dev/null
    eventually test -e last
    same "$(logged)" ''
    grep -q __asan_init "$BUILD/bin/falcon-submit" || [ "$(awk '/^VmHWM/ { print $2 }' "/proc/$pid/status")" -lt 50000 ]
    touch go
    finish "$pid"
    same "$status" 1
    cut -d, -f1 out | cut -d: -f2 | cmp - <(seq 150002)
    logged | cmp - <(seq 150002)
    same "$(sed -n '1p; 99999p; $p' out | jq -c '[.argv[1], .stdout, .stderr != ""]' | xargs)" '[-c,first\n,false] [99998x,,true] [-c,last,false]'
}

@test "what -k holds on disk keeps its place among several slow tasks, in every form" {
    { slow_first 20000 && slow_first 9000 | sed 's/await go/await later/; s/touch last/touch end/'; } >tasks
    touch go later
    falcon-submit --tag -k -j4 --tasks tasks >expected 2>&1 || true
    rm go later end
    background falcon-submit --tag --line-buffer -k -j4 --tasks tasks >out 2>&1
    eventually test -e end
    touch go
    eventually has_lines out 40002
    touch later
    finish "$pid"
    cmp out expected
}

@test "a job that is halted prints what -k holds on disk" {
    { slow_first 30000 && lines '{"shell":"sleep 1; false"}'; } >tasks
    fails 1 'halted, with 30001' falcon-submit -k -j4 --halt now,fail=30001 --joblog log --tasks tasks
    same "$(printed)" last
    logged | cmp - <(seq 2 30003)
}

@test "if -k has no disk, tasks wait for the slow one and nothing is lost" {
    slow_first 40000 | sed '1s/await go/sleep 1/' >tasks
    TMPDIR=/no/such fails 1 '' falcon-submit -k -j4 --json --tasks tasks
    printed | cut -d, -f1 | cut -d: -f2 | cmp - <(seq 40002)
}
