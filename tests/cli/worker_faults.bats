#!/usr/bin/env bats
# Warm workers that crash, hang, or break their protocol.
# shellcheck disable=SC2016,SC2154 # expanded by the workers' shells; variables set by common.bash

load ../support/common
load ../support/jobs
load ../support/workers

@test "a crash costs one task and one restart, and --retries runs the task again" {
    worker '[ "$v" != 50 ] || [ -e crashed ] || { touch crashed; echo dying >&2; kill -KILL $$; }; echo "$v"'
    fails 1 "the worker './w' was killed by signal 9" falcon-submit -j1 --worker --array 1-100 ./w
    has "$(said)" dying
    same "$(printed)" "$(seq 100 | grep -vx 50)"
    same "$(start_count)" 2
    rm crashed
    same "$(falcon-submit -k --retries 1 --worker --array 1-100 ./w)" "$(seq 100)"
}

@test "a worker that exits with 0 in a task fails that task" {
    worker '[ "$v" != b ] || exit 0; echo "$v"'
    fails 1 'exited with status 0 before it answered' falcon-submit -j1 --worker ./w ::: a b c
    same "$(printed)" "$(lines a c)"
}

@test "a timeout costs one task and one restart, and ends the worker's children" {
    worker '[ "$v" != b ] || { sleep 60 & echo $! >child; wait; }; echo "$v"'
    fails 1 'timed out' falcon-submit -j1 --timeout 1s --worker ./w ::: a b c
    same "$(printed | xargs) $(start_count)" 'a c 2'
    all_gone starts child
}

@test "a slow start uses none of the timeout" {
    worker 'echo "$v"' 'sleep 2'
    same "$(falcon-submit -j1 --timeout 1s --worker ./w ::: a b)" "$(lines a b)"
}

@test "a worker may exit between tasks" {
    worker 'echo "$v"; echo "left $v" >&2; exit 3'
    fails 0 '' falcon-submit -j2 -k --worker --array 1-100 ./w
    same "$(printed)" "$(seq 100)"
    same "$(said | sort -k2n)" "$(seq -f 'left %g' 100)"
}

@test "a worker that dies at its start is named with its stderr, and is not restarted without end" {
    worker '' 'echo no such module >&2; exit 7'
    fails 2 "the worker './w' exited with status 7 at its start" falcon-submit -j2 --worker --array 1-10000 ./w
    has "$(said)" 'no such module'
    [ "$(start_count)" -le 10 ]
    fails 2 'nosuch: command not found' falcon-submit --worker --array 1-10000 nosuch
    rm starts
    worker 'echo bad setup >&2; exit 7'
    fails 2 'has died 100 times without ever answering' falcon-submit -j2 --worker --array 1-10000 ./w
    [ "$(start_count)" -le 110 ]
}

@test "a job whose first tasks all crash their worker still runs the rest" {
    worker '[ "$v" -gt 30 ] || exit 7; echo "$v"'
    fails 1 'before it answered' falcon-submit -j2 -k --worker --array 1-40 ./w
    same "$(printed)" "$(seq 31 40)"
}

@test "a node on which the worker dies at its start costs no task" {
    start_switch
    start_executor 2 --node broken
    start_executor 2 --node sound
    worker 'echo "$v"' '[ $FALCON_NODE = sound ] || { echo no such module >&2; exit 1; }; sleep 0.5'
    fails 0 'no such module' falcon-submit -k --worker --array 1-3000 ./w
    same "$(printed)" "$(seq 3000)"
    has "$(said)" broken
    [ "$(start_count)" -le 30 ]
}

@test "idle workers of other jobs make room for one that lacks descriptors" {
    start_switch
    background bash -c 'ulimit -n 100 && exec falcon-exec --slots 1'
    executor=$pid
    eventually counter_reaches waiting_slots 1
    mkfifo values
    background sh -c 'exec falcon-submit --switch "$0" --worker -- sh -c "sleep 3; exec cat" <values >out' "$address"
    exec 4>values
    echo a >&4
    eventually has_lines out 1
    open=$(find "/proc/$executor/fd" -mindepth 1 | wc -l)
    prlimit --pid "$executor" --nofile=$((open + 5))
    fails 0 'has to wait for others to end' timeout 8 falcon-submit --switch "$address" --worker cat ::: b
    same "$(printed)" b
    exec 4>&-
}

@test "a worker that does not flush is told so" {
    never_flushes() {
        fails 2 'flush its output' env -u PYTHONUNBUFFERED timeout 30 falcon-submit --worker "$@" ::: a b c
    }
    never_flushes python3 -c $'import sys\nprint("loaded", file=sys.stderr)\nfor line in sys.stdin: print(line.strip())'
    has "$(said)" loaded
    never_flushes mawk '{ print; fflush() }'
    has "$(said)" '-W interactive'
    never_flushes sed s/a/b/
    never_flushes --shell 'cat | tr a b | cat'
    fails 1 'flush its output' falcon-submit --timeout 300ms --worker sed s/a/b/ ::: a
}

@test "one that does not flush, and has a thread that wakes, is warned of" {
    background env -u PYTHONUNBUFFERED falcon-submit --worker python3 -c 'import sys, threading, time
threading.Thread(target=time.sleep, args=[60], daemon=True).start()
for line in sys.stdin: print(line.strip())' ::: a 2>err
    eventually grep -q 'check that it flushes' err
}

@test "a slow worker is not taken for one that does not flush" {
    mkfifo fifo
    cat >w <<'END'
cat | while read -r v; do
    case $v in
    sleeps) sleep 3 ;;
    fifo) read -r _ <fifo ;;
    orphan) _=$( (sleep 3 &) ) ;;
    esac
    echo "$v"
done
END
    background sh -c 'sleep 3; echo >fifo'
    same "$(falcon-submit -j3 -k --worker sh w ::: sleeps fifo orphan | xargs)" 'sleeps fifo orphan'
}

@test "surplus lines fail the job" {
    worker 'echo "$v"' 'echo starting >&2; echo welcome'
    fails 2 'more answers than it was given tasks' falcon-submit --worker --array 1-100 ./w
    has "$(said)" starting
    worker 'echo "$v"; echo "$v"'
    fails 2 'more answers than it was given tasks' falcon-submit --worker --array 1-100 ./w
    worker 'echo "$v"' '' 'echo done'
    fails 2 'more answers than it was given tasks' falcon-submit -k --worker --array 1-100 ./w
    same "$(printed)" "$(seq 100)"
    job=$(falcon-submit --detach --worker ./w ::: a)
    fails 2 'more answers than it was given tasks' falcon-submit --wait "$job"
}

@test "a run whose answers may have shifted vouches for none, and earlier runs keep theirs" {
    worker 'echo "$v"' '' '[ ! -e broken ] || echo done'
    falcon-submit --joblog log --worker --array 1-3 ./w
    cp log before
    touch broken
    fails 2 'more answers' falcon-submit --joblog log --resume --worker --array 1-6 ./w
    cmp log before
    job=$(falcon-submit --detach --worker --array 1-3 ./w)
    fails 2 'more answers' falcon-submit --wait "$job"
    rm broken
    same "$(falcon-submit -k --joblog log --resume --worker --array 1-6 ./w)" "$(seq 4 6)"
    rm starts
    falcon-submit --continue "$job"
    same "$(falcon-submit --wait "$job" | sort)" "$(seq 3)"
    [ "$(start_count)" -ge 1 ]
}

@test "what is no frame fails the job, and a frame that is cut short fails its task" {
    for head in hello '0' '0 x' '256 0' '-1 0' '0  1' ' 0 1'; do
        worker "echo '$head'"
        fails 2 "starts with the line 'STATUS SIZE'" falcon-submit --worker=framed ./w ::: ''
    done
    worker 'printf "0 10\nabc"; exit'
    fails 1 'before it answered' falcon-submit --worker=framed ./w ::: ''
    same "$(printed)" ''
}

@test "a frame may be empty" {
    worker 'echo 0 0'
    same "$(falcon-submit --json --worker=framed ./w ::: '' '' | jq -c '[.exit, .stdout]' | uniq)" '[0,""]'
}

@test "a worker's stderr arrives whole, from its start, its tasks and its exit" {
    worker 'seq 500000 >&2; echo "$v"' 'seq 500000 >&2' 'seq 500000 >&2'
    falcon-submit -j1 --worker ./w ::: a b >out 2>err
    same "$(xargs <out)" 'a b'
    for _ in 1 2 3 4; do seq 500000; done | cmp - err
    worker 'exec >&-; seq 500000 >&2; exit 1'
    fails 1 'before it answered' falcon-submit --worker ./w ::: a
    said | head -n 500000 | cmp - <(seq 500000)
}
