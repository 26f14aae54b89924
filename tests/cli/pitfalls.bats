#!/usr/bin/env bats
# What people bring from GNU parallel, xargs and sbatch is taken as they mean it, or refused.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common
load ../support/jobs

# Prints the slots of a local job's executor.
slots() {
    falcon-submit --local "$@" --shell 'ps -ww -o args= -p $PPID' | grep -o -e '--slots[ =][0-9]*' | tr -cd 0-9
}

# at_terminal SCRIPT: prints what it writes to a terminal.
at_terminal() {
    SHELL=/bin/bash script -qec "$1" /dev/null </dev/null | tr -d '\r'
}

@test "-j takes a share of the cores, rounded up, or a difference from them" {
    cores=$(slots -j 100%)
    same "$(slots -j 250%) $(slots -j 0.5%)" "$(((cores * 5 + 1) / 2)) $(((cores + 199) / 200))"
    same "$(slots -j+3) $(slots -j -0) $(slots -j -9999)" "$((cores + 3)) $cores 1"
    for value in 0% -5% 1e2% % +-1 file ''; do
        fails 2 'a share of the cores' falcon-submit -j "$value" true
    done
}

@test "on a cluster -j counts from the executors' slots" {
    start_switch
    fails 2 'give a number of tasks' falcon-submit -j 99% true
    start_executor 6
    for pair in 50%:3 -2:4 100%:6 +1:6; do
        same "$(falcon-submit -j "${pair%:*}" -X --array 1-60 echo | wc -l)" "${pair#*:}"
    done
    job=$(falcon-submit --detach -j 30% --count 6 sleep 60)
    eventually job_has "$job" '[.running, .reason]' '[2,"the job runs as many tasks as -j 2 allows"]'
}

@test "another tool's option is refused with what to use, and is never taken for one of ours" {
    fails 2 'unknown option -P: use -j' falcon-submit -kP4 touch ran
    fails 2 'unknown option -I: write {}' falcon-submit -I{} touch ran
    fails 2 'unknown option --max-procs=2: use -j' falcon-submit --max-procs=2 touch ran
    fails 2 'unknown option --result: --results DIR' falcon-submit --result out touch ran
    fails 2 'unknown option --time: use --timeout' falcon-submit --time 5 touch ran
    fails 2 'unknown option --mem: use --memory' falcon-submit --mem
    fails 2 'unknown option --tagstring: use --tag' falcon-submit --tagstring x touch ran
    fails 2 'unknown option --dry=x;' falcon-submit --dry=x touch ran
    [ ! -e ran ]
}

@test "at a terminal, a shell's operator and an unread pipe are pointed out, and change nothing" {
    has "$(at_terminal "falcon-submit echo {} '>' {}.out ::: a")" "'>' is passed to COMMAND as an argument"
    has "$(at_terminal "falcon-submit echo {} '>{.}' ::: a")" $'meant for a shell\na >a'
    has "$(at_terminal "falcon-submit echo a '|' wc")" "'|' is passed"
    has "$(at_terminal 'seq 3 | falcon-submit echo once')" $'or --pipe to give it the input\nonce'
    has "$(at_terminal 'seq 3 | falcon-submit echo ::: a')" 'the pipe on stdin is not read'
    has "$(at_terminal 'f() { :; }; export -f f; falcon-submit f ::: a')" 'only --shell=bash can call'
    has "$(at_terminal "falcon-submit --shell bash 'echo a'")" 'write --shell=bash'
    same "$(at_terminal "echo a | falcon-submit --no-progress -a /dev/stdin echo '<b>' 'x > y'")" '<b> x > y a'
    same "$(at_terminal "falcon-submit --no-progress --no-replace find /dev/null -exec echo {} ';'")" /dev/null
    same "$(seq 3 | falcon-submit echo a '>' b 2>&1)" 'a > b'
}

@test "--results refuses a template or a table, and makes nothing" {
    for path in 'out/{}' '{1}-{#}/' '{= $_++ =}' 'out/{name}'; do
        fails 2 'takes no replacement string' falcon-submit --results "$path" touch ::: ran
    done
    for path in out.csv out.TSV out.json - -.csv; do
        fails 2 'use --json' falcon-submit --results "$path" touch ::: ran
    done
    same "$(ls)" ''
    falcon-submit --results out.csv/ true
    falcon-submit --results out.csv true
    falcon-submit --no-replace --results '{}' true
    ls out.csv/1/stdout '{}/1/stdout'
}

@test "--results keeps the results of other commands, and replaces those of the same" {
    falcon-submit --results out echo ::: a b c
    cp -r out before
    fails 2 'out/1/ holds the results of another command, so this was not run: echo x' falcon-submit --results out echo ::: x b
    fails 2 'another command' falcon-submit --results out --worker cat ::: a
    lines '{"argv": ["echo", "a"], "env": {"V": "1"}}' >tasks
    fails 2 'other --env or "env"' falcon-submit --results out --tasks tasks
    lines '{"id": 1, "argv": ["echo", "a"]}' '{"after": 1, "shell": "touch ran"}' >tasks
    fails 2 'out/2/ holds' falcon-submit --results out --tasks tasks
    fails 2 'another command' falcon-submit --wait "$(falcon-submit --detach --results out touch ran)"
    diff -r before out
    fails 2 'out/2/ holds' falcon-submit --results out echo ::: a x c
    same "$(printed) $(cat out/*/stdout | xargs)" 'a a b c'
    falcon-submit --results out echo ::: a b c d
    same "$(cat out/*/stdout | xargs)" 'a b c d'
}

@test "a job that is refused for its first task's results leaves the earlier job's log" {
    falcon-submit --joblog log --results out echo ::: a b
    cp log before
    fails 2 'another command' falcon-submit --joblog log --results out echo {} < <(sleep 0.2 && echo x)
    fails 2 'another command' falcon-submit --wait "$(falcon-submit --detach --joblog log --results out true)"
    cmp log before
    same "$(lines a b c | falcon-submit -k --joblog log --results out echo {} | xargs) $(logged | xargs)" 'a b c 1 2 3'
    fails 0 'is empty' falcon-submit --joblog log --results out echo {} </dev/null
}

@test "of two jobs that race for one directory, neither overwrites the other" {
    start_switch
    background falcon-submit --results out echo first 2>first.err
    eventually counter_reaches queued 1
    falcon-submit --local --results out echo second
    first=$pid
    background falcon-exec --slots 1
    finish "$first"
    same "$status" 2
    has "$(<first.err)" 'another command'
    same "$(<out/1/stdout)" second
}

@test "--results also keeps an unfinished task's output, which --resume replaces" {
    script='echo {}; [ -e go ] || sleep 60'
    background falcon-submit --joblog log --results out --shell "$script" ::: a
    eventually grep -q a out/1/stdout
    fails 2 'another command' falcon-submit --results out echo b
    kill "$pid"
    finish "$pid"
    fails 2 'another command' falcon-submit --results out echo b
    same "$(<out/1/stdout)" a
    touch go
    falcon-submit --joblog log --resume --results out --shell "$script" ::: a
    same "$(jq .exit out/1/result.json)" 0
}
