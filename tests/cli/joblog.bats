#!/usr/bin/env bats
# The job log, resuming from it, and --results.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common

gnu() {
    PARALLEL_HOME=$PWD parallel --will-cite "$@"
}

@test "the log has GNU parallel's columns" {
    fails 1 failed falcon-submit -j1 --joblog log --shell ::: 'echo hi' 'exit 3' 'kill -9 $$' $'true\ntrue'
    gnu --joblog theirs true ::: 1
    same "$(head -n1 log)" "$(head -n1 theirs)"
    same "$(sed 1d log | cut -f1,5-9 | tr '\t\0' '|~')" "$(lines '1|0|3|0|0|echo hi' '2|0|0|3|0|exit 3' '3|0|0|137|9|kill -9 $$' '4|0|0|0|0|true~true')"
    awk -F'\t' -v now="$(date +%s)" -v host="$(uname -n)" 'NR > 1 && ($2 != host || $3 < now - 100 || $3 > now + 1 || $4 > 100) { exit 1 }' log
    falcon-submit --joblog +log true
    same "$(wc -l <log)" 6
    falcon-submit --joblog log true
    same "$(wc -l <log)" 2
}

@test "each tool resumes the other's log" {
    values=('a b' "it's" '"$x"' $'new\nline' '' plain)
    gnu -0 --joblog log echo ::: "${values[@]}" >/dev/null
    same "$(falcon-submit --joblog log --resume echo ::: "${values[@]}" more)" more
    same "$(gnu -0 --joblog log --resume echo ::: "${values[@]}" more last)" last
    touch 1
    fails 1 failed falcon-submit --joblog failed ls ::: 1 2
    touch 2
    same "$(gnu --joblog failed --resume-failed ls ::: 1 2)" 2
    same "$(falcon-submit --joblog failed --resume-failed ls ::: 1 2)" ''
}

@test "--resume skips failures and owns up to them, and --resume-failed runs them" {
    touch 1 3
    fails 1 'task 2 failed' falcon-submit --joblog log --resume ls ::: 1 2
    touch 2
    fails 1 '1 of the tasks that were skipped had failed' falcon-submit --joblog log --resume ls ::: 1 2 3
    same "$(printed)" 3
    same "$(falcon-submit --joblog log --resume-failed ls ::: 1 2 3)" 2
    same "$(falcon-submit --joblog log --resume --summary --json ls ::: 1 2 3 | jq -c '[.tasks, .skipped]')" '[0,3]'
    fails 2 'without --joblog' falcon-submit --resume true
}

@test "changed input is noticed before anything runs" {
    falcon-submit -j1 --joblog log echo ::: a b c
    sed -i 2d log
    cp log before
    fails 2 'another command for task 3 than: echo d' falcon-submit --joblog log --resume echo ::: a b d
    same "$(printed)" ''
    fails 2 'it has 2 tasks and the log lists task 3' falcon-submit --joblog log --resume echo ::: a b
    same "$(printed)" ''
    fails 2 'the input has changed' falcon-submit --joblog log --resume echo ::: a 'b ' c
    cmp log before
}

@test "a log that is torn anywhere is resumed, and one that is damaged is left alone" {
    falcon-submit -j1 --joblog whole echo ::: a b
    size=$(wc -c <whole)
    for cut in 1 2 9 30 $((size - 5)) "$size"; do
        head -c -"$cut" whole >log
        has "$(falcon-submit --joblog log --resume echo ::: a b)" b
        same "$(cut -f1,9 log | sort)" "$(cut -f1,9 whole | sort)"
    done
    sed '2s/^1/x/' whole | tee before >log
    fails 2 'log:2: this is not a line of a job log' falcon-submit --joblog log --resume echo ::: a b
    cmp log before
    printf precious >log
    fails 2 'not a job log' falcon-submit --joblog log --resume true
    same "$(cat log)" precious
}

@test "a killed submitter repeats only what was running" {
    job=(falcon-submit -j2 --joblog log --resume --array 1-6000 --shell 'echo {} >>ran')
    background "${job[@]}"
    eventually grep -qs '^5000' log
    kill -KILL "$pid"
    finish "$pid"
    "${job[@]}"
    same "$(sed 1d log | cut -f1 | sort -n)" "$(seq 6000)"
    same "$(sort -nu ran)" "$(seq 6000)"
    [ "$(wc -l <ran)" -le 6002 ]
}

@test "a log that cannot be written stops the job, and keeps its whole lines" {
    fails 3 'cannot write the job log no/log' falcon-submit --joblog no/log touch ran
    fails 3 'No space left' falcon-submit --joblog /dev/full touch ran
    [ ! -e ran ]
    start_switch
    start_executor 1
    fails 3 'cannot write the job log log: File too large' prlimit --fsize=1000 falcon-submit --joblog log --array 1-100 echo
    logged=$(($(wc -l <log) - 1))
    [ "$logged" -gt 10 ]
    same "$(sed 1d log | cut -f1) $(tail -c1 log | wc -l)" "$(printed | head -n "$logged") 1"
    same "$(falcon-submit --joblog log --resume --array 1-100 echo | wc -l)" $((100 - logged))
}

@test "a script that goes on over a line end, within quotes, is known again" {
    script=$'echo "a\\\nb"'
    same "$(falcon-submit --joblog log --shell "$script")" ab
    same "$(falcon-submit --joblog log --resume --shell "$script" 2>&1)" ''
}

@test "a task's last line counts" {
    touch ok
    falcon-submit --joblog +log ls ::: ok
    rm ok
    fails 1 failed falcon-submit --joblog +log ls ::: ok
    touch ok
    same "$(falcon-submit --joblog log --resume-failed ls ::: ok)" ok
}

@test "a log never empties an input, or what stderr leads to" {
    echo precious >kept
    fails 2 'is also an input' falcon-submit --joblog kept -a ./kept echo
    fails 2 'is also an input' sh -c 'falcon-submit --joblog kept echo {} <kept'
    falcon-submit --joblog /dev/stderr true 2>>kept
    same "$(cut -f1 kept | xargs)" 'precious Seq 1'
}

@test "two jobs do not share a log" {
    background falcon-submit -j1 --joblog log --shell ::: true 'touch begun; sleep 60'
    eventually test -e begun
    fails 3 'another job is writing' falcon-submit --joblog log true
    same "$(wc -l <log)" 2
}

@test "--results keeps each task's last output and result" {
    fails 1 'task 2 failed' falcon-submit --results out/deep --retries 1 --summary --json --shell 'echo out{}; echo err >&2; [ {} = 1 ]' ::: 1 2
    same "$(cd out/deep && cat 1/stdout 2/stdout 2/stderr && ls -A 2)" "$(lines out1 out2 err result.json stderr stdout)"
    same "$(jq -c '[.format, .seq, .exit, .attempts]' out/deep/2/result.json)" '["falcon-result/1",2,1,2]'
    script='[ ! -e slow ] || { echo again; sleep 60; }'
    falcon-submit --results twice --shell "$script"
    touch slow
    background falcon-submit --results twice --shell "$script"
    eventually grep -q again twice/1/stdout
    [ ! -e twice/1/result.json ]
    touch file
    fails 3 'cannot make the directory file/out' falcon-submit --results file/out touch ran
    mkdir blocked && touch blocked/1
    fails 3 'cannot write in blocked/1' falcon-submit --results blocked touch ran
    [ ! -e ran ]
}

@test "a log with CRLF line ends resumes as the clean one does, also once it has grown" {
    falcon-submit --joblog log --shell ::: 'echo a' $'echo b\r'
    sed -i 's/$/\r/' log
    same "$(falcon-submit --joblog log --resume --shell ::: 'echo a' $'echo b\r' $'echo c\r')" $'c\r'
    same "$(falcon-submit --joblog log --resume --shell ::: 'echo a' $'echo b\r' $'echo c\r' 'echo d')" d
    fails 2 'the input has changed' falcon-submit --joblog log --resume --shell ::: 'echo x'
    sed -i '1s/\r//' log
    fails 2 'task 1 ends with a carriage return' falcon-submit --joblog log --resume --shell ::: 'echo a'
}
