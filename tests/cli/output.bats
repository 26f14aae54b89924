#!/usr/bin/env bats
# What falcon-submit prints, and how it ends.
# shellcheck disable=SC2016,SC2154 # text for the tasks' shells; variables set by common.bash

load ../support/common

@test "-k prints in the order of the input, whatever finishes first" {
    same "$(lines "$AWAIT await b; sleep 0.2; echo a" 'echo b; touch b' | falcon-submit -k -j2 --shell)" "$(lines a b)"
}

@test "without -k a task is printed when it finishes" {
    lines "$AWAIT await seen; echo a" 'echo b' | falcon-submit -j2 --shell | { head -n1 && touch seen && cat; } >out
    same "$(cat out)" "$(lines b a)"
}

@test "outputs larger than memory are never mixed" {
    falcon-submit -j8 --shell 'yes {} | head -c 3000000' ::: 1 2 3 4 5 6 7 8 | uniq -c >counts
    same "$(awk '{ print $1 }' counts)" "$(yes 1500000 | head -n8)"
}

@test "stdout and stderr stay apart, and keep every byte" {
    head -c 700000 /dev/urandom >data
    falcon-submit sh -c 'cat data; printf warning >/dev/stderr' 2>err | cmp - data
    same "$(cat err)" warning
}

@test "output written after the command exits is kept" {
    same "$(falcon-submit sh -c '(sleep 0.3; echo late) & echo early')" "$(lines early late)"
}

@test "--tag starts every line with the values" {
    falcon-submit -k --tag --shell 'printf "1\n2"; echo e >&2; : {}' ::: a b ::: x >out 2>err
    same "$(cat out)" "$(printf '%s x\t%s\n' a 1 a 2 b 1 b 2)"
    same "$(cat err)" "$(printf '%s x\te\n' a b)"
}

@test "--line-buffer prints a line while its task runs" {
    falcon-submit --line-buffer sh -c "$AWAIT printf 'one\ntw'; await seen && printf o" |
        { head -n1 && touch seen && cat; } >out
    same "$(cat out)" "$(lines one two)"
}

@test "--line-buffer mixes only whole lines, however long" {
    falcon-submit -j4 --line-buffer --shell 'for i in 1 2 3; do head -c 400000 /dev/zero | tr "\0" {}; echo; done' ::: a b c d >out
    same "$(tr -s a-d <out | sort | tr -d '\n') $(wc -c <out)" 'aaabbbcccddd 4800012'
}

@test "--line-buffer with -k holds a task's lines until its turn" {
    lines "$AWAIT await b; sleep 0.2; echo a" "$AWAIT echo b1; touch b; await seen && echo b2" |
        falcon-submit -j2 -k --line-buffer --shell | { read -r a && read -r b && touch seen && lines "$a" "$b" && cat; } >out
    same "$(cat out)" "$(lines a b1 b2)"
}

@test "a reader that starts late loses nothing" {
    falcon-submit --line-buffer seq 3000000 | { sleep 1 && cat; } | cmp - <(seq 3000000)
}

@test "--json has a line for each task" {
    fails 1 'task 2 failed' falcon-submit -k --json sh -c {} ::: 'printf "a\"\0\n"; echo é >&2' 'exit 3' 'kill -9 $$' 'sleep 0.2'
    same "$(printed | jq -c '[.seq, .exit, .signal, .attempts, .stdout, .stderr]')" \
        "$(lines '[1,0,0,1,"a\"\u0000\n","é\n"]' '[2,3,0,1,"",""]' '[3,137,9,1,"",""]' '[4,0,0,1,"",""]')"
    same "$(printed | jq -c 'select(.seq == 4) | [.argv, .node, .run_s >= 0.2, .wait_s > 0]')" \
        "[[\"sh\",\"-c\",\"sleep 0.2\"],\"$(uname -n)\",true,true]"
}

@test "--json puts bytes that are not UTF-8 in base64" {
    head -c 1000000 /dev/urandom >$'\377'
    falcon-submit --json cat $'\377' >out
    same "$(jq -c '[.argv, .argv_base64, .stdout, .stderr]' out)" '[null,["Y2F0","/w=="],null,""]'
    jq -r .stdout_base64 out | base64 -d | cmp - $'\377'
}

@test "--summary goes to stderr, and with --json is all that is printed" {
    fails 1 '3 tasks, 1 failed, in ' falcon-submit --summary --shell 'echo; exit {}' ::: 0 0 1
    fails 1 'task 3 failed' falcon-submit --summary --json --shell 'echo; exit {}' ::: 0 0 1
    same "$(printed | jq -c '[.format, .tasks, .failed, (.tasks_per_s * .elapsed_s | round), .wait_s.p99 >= .wait_s.p50, .wait_s.p50 > 0]')" \
        '["falcon-summary/1",3,1,3,true,true]'
}

@test "a failed task is named with its node and cause, on a line of its own" {
    fails 1 '' falcon-submit -k sh -c {} ::: 'printf no >&2; exit 7' true $'kill -SEGV $$\n'
    same "$(cat ../stderr)" "no
falcon-submit: task 1 failed on $(uname -n) (exit 7): sh -c 'printf no >&2; exit 7'
falcon-submit: task 3 failed on $(uname -n) (signal 11, Segmentation fault): sh -c 'kill -SEGV \$\$\\x0a'"
}

@test "a command that cannot run fails only its own task" {
    touch plain
    fails 1 'could not start, exit 127' falcon-submit -k --json {} ::: no-such-command ./plain '' true
    same "$(printed | jq -c '[.exit, .stderr]')" '[127,"falcon-exec: no-such-command: command not found\n"]
[126,"falcon-exec: ./plain: Permission denied\n"]
[127,"falcon-exec: : command not found\n"]
[0,""]'
    fails 1 'cannot enter the directory /no/such' falcon-submit --tasks - <<<'{"argv":["true"],"cwd":"/no/such"}'
    fails 1 'Argument list too long' falcon-submit true {} < <(head -c 200000 /dev/zero | tr '\0' x)
}

@test "a closed pipe stops the job quietly, by SIGPIPE" {
    falcon-submit --array 1-100000000 echo 2>err | head -n1 >out
    same "${PIPESTATUS[0]}" 141
    same "$(cat err)" ''
}

@test "output that cannot be written or kept is exit 3" {
    fails 3 'cannot write to stdout: No space left' sh -c 'falcon-submit echo hi >/dev/full'
    fails 3 'cannot write to stdout' sh -c 'falcon-submit echo hi >&-'
    fails 3 'cannot write to stdout' sh -c 'falcon-submit --dry-run echo hi >/dev/full'
    TMPDIR=/no/such fails 3 'cannot keep data in /no/such' falcon-submit head -c 1000000 /dev/zero
    same "$(printed | wc -c)" 0
}

@test "a terminal gets a progress bar with an estimate, which is then erased" {
    TERM=xterm script -qec 'seq 100 | falcon-submit -j2 --shell "sleep 0.03; : {}"' /dev/null >screen
    grep -Eq '\[#+\.+\] [0-9]+/100 done, 0:0[0-9] left' screen
    same "$(tail -c 4 screen)" $'\r\033[K'
    TERM=xterm script -qec 'falcon-submit --no-progress sleep 1' /dev/null >screen
    [ ! -s screen ]
}

# with_small_tmpdir COMMAND...: gives it a $TMPDIR of 60 MB.
with_small_tmpdir() {
    mkdir -p small
    TMPDIR=$PWD/small unshare --mount sh -c 'mount -t tmpfs -o size=60m none small && exec "$@"' - "$@"
}

@test "a worker's answers that wait for their turn do not fill TMPDIR" {
    with_small_tmpdir true 2>/dev/null || skip "mounting a tmpfs takes root"
    set -o pipefail
    script='while read -r v; do [ "$v" != 1 ] || sleep 2; printf "%-200000s\n" "$v"; done'
    with_small_tmpdir falcon-submit -k -j2 --worker --array 1-1000 --shell "$script" | tr -d ' ' >order
    same "$(cat order)" "$(seq 1000)"
}

@test "large outputs that wait for their turn or their reader do not fill TMPDIR" {
    with_small_tmpdir true 2>/dev/null || skip "mounting a tmpfs takes root"
    set -o pipefail
    for pair in 200:1000000 40:8000000; do
        count=${pair%:*} size=${pair#*:}
        with_small_tmpdir falcon-submit -k -j2 --array "1-$count" --shell "[ {} != 1 ] || sleep 2; echo {}; head -c $size /dev/zero" |
            tee >(wc -c >size) | tr -d '\0' >order
        same "$(cat order)" "$(seq "$count")"
        eventually test -s size
        same "$(cat size)" $((count * size + $(wc -c <order)))
    done
    same "$(with_small_tmpdir falcon-submit -j2 --count 40 head -c 8000000 /dev/zero | { sleep 2 && wc -c; })" 320000000
}

@test "a slow first task is retried though the tasks behind it have used up the room" {
    with_small_tmpdir true 2>/dev/null || skip "mounting a tmpfs takes root"
    script='if [ {} = 1 ] && mkdir failed 2>/dev/null; then sleep 1; exit 1; fi; head -c 4000000 /dev/zero'
    same "$(with_small_tmpdir timeout 60 falcon-submit -k -j2 --retries 1 --array 1-50 --shell "$script" | wc -c)" 200000000
}

@test "output in many small writes is whole, and --line-buffer holds none back from a task that waits" {
    script='for i in $(seq 3000); do echo "$i"; echo "$i" >&2; done'
    falcon-submit --shell "$script" >out 2>err
    seq 3000 | cmp - out
    cmp out err
    mkfifo go
    background falcon-submit --line-buffer --shell "$script; cat go" >early 2>/dev/null
    eventually cmp -s out early
    timeout 20 sh -c 'echo last >go'
    finish "$pid"
    same "$status $(tail -n 1 early)" '0 last'
}
