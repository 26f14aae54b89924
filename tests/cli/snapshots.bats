#!/usr/bin/env bats
# A job takes its input files when it starts, and later changes do not affect it.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

# Writes 60 values that are far more than one read takes.
long_values() {
    seq -f "%g $(printf "%${1:-9000}s" '')" 60
}

@test "a foreground job is not affected by a task that empties, rewrites or extends its input" {
    for change in ': >list' 'seq 9999 >list' 'echo more >>list'; do
        script="case {#} in 1) $change;; esac; set -- \$(echo {}); echo \$1"
        long_values >list
        same "$(falcon-submit -j1 -a list --shell "$script")" "$(seq 60)"
        long_values 90000 >list
        same "$(falcon-submit -j1 --shell "$script" <list)" "$(seq 60)"
    done
}

@test "a task file and a later source are taken at the start too" {
    { lines '{"shell":": >tasks"}' && long_values | sed 's/.*/{"shell":"echo &"}/'; } >tasks
    same "$(falcon-submit -j1 --tasks tasks)" "$(seq 60)"
    long_values | gzip -1 >list
    same "$(falcon-submit -j1 --array 1-2 -a list --shell ': >list; echo {1}' | uniq -c | xargs)" '60 1 60 2'
}

@test "stdin is taken from where it stands, and an input needs no TMPDIR unless it is large" {
    seq 3 >list
    same "$({ read -r && TMPDIR=/no/such falcon-submit -k echo {}; } <list | xargs)" '2 3'
    long_values 90000 >list
    TMPDIR=/no/such fails 3 'list: cannot keep data in /no/such' falcon-submit -a list --shell 'touch ran; : {}'
    [ ! -e ran ]
}

@test "a detached job continues on the input that it started with" {
    lines a b >values
    lines x >extra
    job=$(falcon-submit --detach -j1 -a values -a - -a extra --shell "$NOTE_RUNNER $AWAIT"' [ {1} = a ] || await go; echo {}' <<<m)
    eventually job_has "$job" .finished 1
    kill "$(cat runner)"
    fails 3 interrupted falcon-submit --wait "$job"
    lines c a >values
    rm extra
    touch go
    falcon-submit --continue "$job"
    same "$(falcon-submit --wait "$job")" "$(lines 'a m x' 'b m x')"
}

@test "with --after, the input is what the earlier job has left, and need not exist before" {
    first=$(falcon-submit --detach --shell "$AWAIT"' await go; seq 3 >list; echo {\"shell\":\"echo made\"} >tasks')
    values=$(falcon-submit --detach -k --after "$first" -a list echo)
    tasks=$(falcon-submit --detach --after "$first" --tasks tasks)
    touch go
    same "$(falcon-submit --wait "$values" | xargs) $(falcon-submit --wait "$tasks")" '1 2 3 made'
    late=$(falcon-submit --detach -k --after "$first" -a list echo)
    rm list
    same "$(falcon-submit --wait "$late" | xargs)" '1 2 3'
}

@test "a job that finds an input missing after its wait runs nothing, and takes all anew if continued" {
    lines old >list
    first=$(falcon-submit --detach --shell "$AWAIT await go")
    fails 2 'expected FIRST-LAST' falcon-submit --detach --after "$first" -a list --array 3-1 echo
    job=$(falcon-submit --detach --after "$first" -a list -a missing echo)
    touch go
    fails 2 'missing: cannot open' falcon-submit --wait "$job"
    same "$(of_job "$job" '[.state, .finished]')" '["aborted",0]'
    fails 2 'missing: cannot open' falcon-submit --after "$first" -a missing echo
    lines new | tee list >missing
    falcon-submit --continue "$job"
    same "$(falcon-submit --wait "$job")" 'new new'
}

@test "an input that cannot be read to its end runs nothing, and leaves the log alone" {
    seq 200000 | gzip | head -c 300000 >short
    mkdir folder
    echo precious >log
    for how in -k --detach; do
        fails 2 'short: the gzip data is cut short' falcon-submit "$how" --joblog log -a short --shell 'touch ran'
        fails 2 'stdin: the gzip data is cut short' falcon-submit "$how" --shell 'touch ran; : {}' <short
        fails 2 'stdin: cannot read: Is a directory' falcon-submit "$how" --shell 'touch ran; : {}' <folder
    done
    fails 2 'folder: cannot read: Is a directory' falcon-submit --array 1-2 -a folder touch ran
    same "$(echo ran*) $(cat log) $(falcon-submit --list)" 'ran* precious '
}

@test "an input that changes each time it is read, or gives a read error, runs nothing" {
    needs_strace
    seq 30000 >list
    fails 2 'list: cannot read: Input/output error' traced -P "$PWD/list" -e inject=read:error=EIO:when=2 falcon-submit -a list --shell 'touch ran'
    background sh -c 'while :; do touch list; done'
    fails 2 'list: it keeps changing' traced -P "$PWD/list" -e inject=read:delay_exit=100ms falcon-submit -a list --shell 'touch ran'
    [ ! -e ran ]
}

@test "errors name the file that was given, not its copy" {
    lines '{"argv":["true"]}' '{"argv":1}' >tasks
    fails 2 'falcon-submit: tasks:2: ' falcon-submit --wait "$(falcon-submit --detach --tasks tasks)"
}
