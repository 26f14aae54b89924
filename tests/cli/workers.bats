#!/usr/bin/env bats
# Warm workers with the options of falcon-submit, and the examples of workers.
# shellcheck disable=SC2016,SC2154 # expanded by the workers' shells; variables set by common.bash

load ../support/common
load ../support/jobs
load ../support/workers

MIB=1048576

@test "a worker starts once in each slot, with the job's environment and directory" {
    worker 'await both; echo "$v $GIVEN $SET $PWD $(umask) ${FALCON_TASK-none}"' \
        'echo $FALCON_SLOT >>slots; [ "$(wc -l <slots)" != 2 ] || touch both'
    (umask 027 && GIVEN=a falcon-submit -j2 -k --env SET=b --worker --array 1-200 ./w >out)
    same "$(cat out)" "$(seq -f "%g a b $PWD 0027 none" 200)"
    same "$(sort slots)" "$(seq 2)"
    all_gone starts
}

@test "values come from every kind of source" {
    seq 30000 >values
    seq 30000 | falcon-submit -k --worker cat | cmp - values
    falcon-submit --worker=line -a values cat | sort -n | cmp - values
    same "$(falcon-submit -k --worker cat ::: a '' 'b {}')" "$(lines a '' 'b {}')"
    same "$(falcon-submit -k --worker --count 3 cat)" "$(seq 3)"
    same "$(falcon-submit -k --worker --array 1-2 cat ::: a b)" "$(printf '%s\t%s\n' 1 a 1 b 2 a 2 b)"
    same "$(printf 'a b\0c' | falcon-submit -k -0 --worker cat)" "$(lines 'a b' c)"
    fails 0 'stdin is empty' falcon-submit --worker touch ran </dev/null
    [ ! -e ran ]
}

@test "a CR is kept with a warning, and a newline fails only its task" {
    printf 'a\r\nb\r\n' >values
    fails 0 'a value ends in CR' falcon-submit -k --worker -a values cat
    cmp values "$BATS_TEST_TMPDIR/stdout"
    fails 1 'the value has a newline' falcon-submit -k --worker cat ::: a $'b\nc' d
    same "$(printed)" "$(lines a d)"
}

@test "what cannot go with a worker is refused by name" {
    fails 2 'takes no --function' falcon-submit --worker --function noop
    fails 2 'takes no --tasks' falcon-submit --worker --tasks /dev/null
    fails 2 'takes no --plugin' falcon-submit --worker --plugin x.so cat
    fails 2 'needs a COMMAND' falcon-submit --worker --shell
    fails 2 'use --no-replace' falcon-submit --worker cat {} ::: a
    fails 2 framed falcon-submit --worker=frames cat
    same "$(echo a | falcon-submit --worker --no-replace sed -u 's/$/{}/')" 'a{}'
}

@test "--shell, --tag, --json, --results and --dry-run show the worker and the value" {
    same "$(falcon-submit -k --tag --worker --shell 'cat |' sed -u s/a/b/ ::: a c)" $'a\tb\nc\tc'
    worker 'echo "about $v" >&2; echo "$v!"'
    same "$(falcon-submit --json --results r --worker ./w x ::: a | jq -c '[.argv, .worker, .value, .stdout, .stderr, .exit, .function]')" \
        '[["./w","x"],"line","a","a!\n","about a\n",0,null]'
    same "$(cat r/1/stdout r/1/stderr)" $'a!\nabout a'
    same "$(falcon-submit --dry-run --worker ./w 'x y' ::: 'a b' '')" \
        "$(lines "falcon-submit --worker -- ./w 'x y' ::: 'a b'" "falcon-submit --worker -- ./w 'x y' ::: ''")"
    same "$(falcon-submit --dry-run --json --worker=framed ./w ::: $'\xff')" \
        '{"seq":1,"argv":["./w"],"worker":"framed","value_base64":"/w=="}'
    same "$(start_count)" 1
}

@test "--line-buffer shows a worker's stderr while its task runs" {
    worker 'echo busy >&2; await go; echo "$v"'
    background falcon-submit --line-buffer --worker ./w ::: a >out 2>err
    eventually grep -q busy err
    touch go
    finish "$pid"
    same "$status $(cat out)" '0 a'
}

@test "--halt starts no further task" {
    worker 'echo "$v" >>ran; [ "$v" != 3 ] || exit 5; echo "$v"'
    fails 1 halted falcon-submit -j1 --halt soon,fail=1 --worker --array 1-100 ./w
    same "$(cat ran)" "$(seq 3)"
}

@test "a log names the worker and the value, and is resumed" {
    worker 'echo "$v" >>ran; [ "$v" != b ] || [ -e mended ] || exit 5; echo "$v"'
    fails 1 '(exit 5): falcon-submit --worker -- ./w ::: b' falcon-submit -j1 --joblog log --worker ./w ::: a b
    same "$(sed 1d log | cut -f1,7,9)" $'1\t0\tfalcon-submit --worker -- ./w ::: a\n2\t5\tfalcon-submit --worker -- ./w ::: b'
    fails 2 'the input has changed' falcon-submit --joblog log --resume --worker cat ::: a b
    fails 2 'the input has changed' falcon-submit --joblog log --resume --worker ./w ::: z b
    fails 1 'had failed' falcon-submit --joblog log --resume --worker ./w ::: a b c
    touch mended
    same "$(falcon-submit --joblog log --resume-failed --worker ./w ::: a b c)" b
    same "$(cat ran)" "$(lines a b c b)"
}

@test "a detached job is waited for, followed and continued" {
    worker '[ "$v" != 3 ] || [ -e mended ] || exit 5; echo "$v"' '' 'echo goodbye >&2'
    job=$(seq 4 | falcon-submit --detach -j1 -k --tag --joblog log --worker ./w)
    fails 1 'falcon-submit --worker -- ./w ::: 3' falcon-submit --wait "$job"
    has "$(said)" goodbye
    job_has "$job" '[.state, .finished, .failed]' '["failed",4,1]'
    touch mended
    falcon-submit --continue "$job" --resume-failed
    same "$(falcon-submit --wait "$job" 2>/dev/null)" "$(printf '%s\t%s\n' 1 1 2 2 3 3 4 4)"
    same "$(tail -n1 log | cut -f9)" 'falcon-submit --worker -- ./w ::: 3'
    next=$(falcon-submit --detach --after "$job" --json --worker=framed "$BUILD/examples/worker" ::: ab)
    same "$(falcon-submit --wait "$next" | jq -c '[.worker, .value, .stdout]')" '["framed","ab","ba"]'
}

@test "-k holds many answers behind a slow one" {
    worker '[ "$v" != 1 ] || await go; [ "$v" != 30000 ] || touch go; echo "$v"'
    same "$(falcon-submit -j2 -k --json --worker --array 1-30000 ./w | jq -j 'select(.argv == ["./w"] and .stdout == .value + "\n").stdout' | cksum)" \
        "$(seq 30000 | cksum)"
}

@test "workers are placed as commands are" {
    start_switch
    falcon-swctl set policy=locality
    start_executor 1 --node plain
    start_executor 1 --node special --provide gpu
    worker 'echo "$FALCON_NODE"'
    same "$(falcon-submit --require gpu --priority 2 --worker --count 300 ./w | sort -u)" special
    eventually counter_is waiting_slots 2
    same "$(falcon-submit --prefer plain --worker --count 1 ./w)" plain
}

@test "16 MiB go to a worker and back, and a longer value fails only its task" {
    { echo a && letters $((16 * MIB)) && letters 65 && letters 2000; } >fits
    { letters $((16 * MIB + 1)) && cat fits && letters $((40 * MIB)) && echo z; } >values
    fails 1 'longer than the limit of 16 MiB' falcon-submit -k --joblog log --worker -a values cat
    echo z | cat fits - | cmp - "$BATS_TEST_TMPDIR/stdout"
    same "$(sed 1d log | cut -f1,7 | sort -n | xargs)" '1 126 2 0 3 0 4 0 5 0 6 126 7 0'
    [ "$(wc -c <log)" -lt 10000 ]
    fails 1 '2 of the tasks that were skipped had failed' falcon-submit --joblog log --resume --worker -a values cat
    same "$(tr '\n' '\0' <values | falcon-submit -k -0 --worker cat 2>/dev/null | wc -l)" 5
    start_switch
    start_executor 2
    falcon-submit -k --worker -a fits cat | cmp - fits
}

@test "long values keep every slot busy" {
    letters $((9 * MIB)) >value
    cat >w <<END
$AWAIT head -n1 >/dev/null; touch has.\$FALCON_SLOT; await has.1 && await has.2 && await has.3 && await has.4 && echo together
END
    same "$(cat value value value value | falcon-submit -j4 --worker sh w | uniq -c | xargs)" '4 together'
}

@test "an answer of over 16 MiB fails only its task" {
    worker 'head -c "$v" /dev/zero; echo'
    fails 1 'answer is longer than 16 MiB' falcon-submit -j1 --worker ./w ::: 1 $((16 * MIB + 1)) 2
    same "$(printed | wc -c) $(start_count)" '5 2'
}

@test "a function's value may be as long, and a longer one fails only its task" {
    { letters $((17 * MIB)) | sed 's|^|/|; s|xxx|x/x|' && echo a; } >values
    fails 1 'task 1 failed' falcon-submit -k --json --function 'noop:{/}' -a values
    has "$(printed | jq -r .stderr)" 'longer than the limit of 16 MiB'
    same "$(printed | jq .exit | xargs)" '126 0'
}

@test "the examples in sh, awk and Python answer lines" {
    mkdir folder
    same "$(falcon-submit --worker -k "$ROOT/examples/worker.sh" ::: folder /dev/null nothing | xargs)" 'directory file missing'
    same "$(falcon-submit --worker -k mawk -W interactive -f "$ROOT/examples/worker.awk" ::: 2 3 ::: 10 100 | xargs)" '20 200 30 300'
    fails 1 ValueError falcon-submit --worker -k python3 "$ROOT/examples/worker.py" ::: 10 ten 1000000
    same "$(printed | xargs)" '4 78498'
}

@test "the example in C answers frames, with any bytes and a status" {
    fails 1 'there is nothing to reverse' falcon-submit --worker=framed -k "$BUILD/examples/worker" ::: $'a\nb' '' $'\xffc'
    same "$(printed)" $'b\nac\xff'
    has "$(said)" "(exit 1): falcon-submit --worker=framed -- $BUILD/examples/worker ::: ''"
    printf 'a\0b\n' | falcon-submit --worker=framed "$BUILD/examples/worker" | cmp - <(printf 'b\0a')
    falcon-submit --worker=framed "$BUILD/examples/worker" ::: a ::: b | cmp - <(printf 'b\0a')
    same "$(letters $((16 * MIB)) | falcon-submit --worker=framed "$BUILD/examples/worker" | wc -c)" $((16 * MIB))
}
