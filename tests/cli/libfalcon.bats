#!/usr/bin/env bats
# libfalcon: long values, commands, workers, a private switch, and the descriptor to poll.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common

PLUGIN=$BUILD/tests/cli/plugin.so
MAX=$((16 << 20))

tasks() {
    "$BUILD/tests/cli/library_tasks" "$@"
}

@test "a private switch needs nothing set up, and is used only if asked for" {
    same "$(PATH=/nowhere tasks local slots=3 -- slots noop:0 settle)" "$(lines '3 slots' '0 []' quiet)"
    same "$(tasks local-fallback dir=other slots=2 -- slots noop:0)" "$(lines '2 slots' '0 []')"
    [ -e other/key ]
    fails 1 'no switch is known' tasks -- noop:0
    fails 1 'add local' tasks slots=2 --
    fails 1 'local contradicts switch' tasks local switch=127.0.0.1:1 --
    fails 1 'cannot find the plug-in' tasks local plugin=absent.so --
    start_switch
    same "$(tasks local-fallback slots=2 -- slots)" '0 slots'
    same "$(tasks local slots=2 -- slots)" '2 slots'
}

@test "a job that is over its limit has no room" {
    same "$(tasks local slots=1 -- room add room add room)" "$(lines 'room for 1' 'room for 0' 'room for 0')"
}

@test "a FALCON_LARGE function takes and gives up to 16 MiB" {
    same "$(tasks local plugin="$PLUGIN" -- mirror:3 mirror:65 mirror:257 mirror:1025 mirror:$MAX mirror:$((MAX + 1)) mirror:0)" \
        "$(lines '0 [cba]' "0 [$(printf %s {m..a} {z..a} {z..a})]" '0 [257 bytes to a]' '0 [1025 bytes to a]' "0 [$MAX bytes to a]" \
            "126 [falcon: the argument is longer than the limit of 16 MiB]" '0 []')"
}

@test "a function without FALCON_LARGE never sees more than 64 bytes" {
    tasks local plugin="$PLUGIN" -- note:64 note:65 quick-note:65 note:100000 >results
    same "$(cut -d' ' -f1 results | xargs)" '0 126 126 126'
    same "$(grep -c 'the limit is 64 unless the function is FALCON_LARGE' results)" 3
    same "$(wc -c <calls)" 65
}

@test "a FALCON_LARGE function that has crashed runs again in its own process, with all its bytes" {
    same "$(tasks local plugin="$PLUGIN" -- crash-once:$MAX mirror:3)" "$(lines "0 [$MAX bytes to a]" '0 [cba]')"
    [ -e crashed ]
}

@test "a command has the caller's directory, umask and environment, and the node's variables" {
    start_switch
    SLURM_JOB_ID=node start_executor 1
    mkdir here && cd here
    umask 027
    same "$(COLOUR=red SLURM_JOB_ID=caller tasks -- 'sh=echo $PWD $(umask) $COLOUR $SLURM_JOB_ID; echo no >&2; exit 3' noop:0 'sh=echo $FALCON_TASK')" \
        "$(lines "3 [$PWD 0027 red node] [no]" '0 []' '0 [3]')"
}

@test "a command that is retried has only its last attempt's output" {
    same "$(tasks local retries=1 -- 'sh=echo $FALCON_ATTEMPT; echo e$FALCON_ATTEMPT >&2; [ $FALCON_ATTEMPT = 2 ]')" '0 [2] [e2]'
}

@test "a command's output is not cut in silence" {
    same "$(tasks local -- "sh=yes | tr -d '\n' | head -c $MAX" "sh=yes | tr -d '\n' | head -c $((MAX + 1))" 'sh=echo a' 2>errors)" \
        "$(lines "0 [$MAX bytes to y]" "0 [$MAX bytes to y] truncated" '0 [a]')"
    has "$(cat errors)" 'the output of the command with id 1 is cut short at 16 MiB'
}

@test "a worker serves inputs among other tasks, and is waited for at the finish" {
    worker='read -r first; while read -r line; do echo "$first $line"; done; sleep 0.1; echo bye >&2'
    same "$(tasks local slots=1 "worker=$worker" data=$'hello\n' -- input=a noop:0 input=$'b\nc' input=d finish 2>errors)" \
        "$(lines '0 [hello a]' '0 []' '126 [falcon: the value has a newline, which only a framed worker can take]' '0 [hello d]')"
    has "$(cat errors)" bye
    fails 1 'more answers than' tasks local 'worker=cat; echo extra' -- input=a finish
    fails 1 'at its start' tasks local 'worker=exit 1' -- input=a
    fails 1 'the job has been finished' tasks local worker=cat -- finish input=a
    fails 1 'the job has no worker' tasks local -- input=a
    fails 1 'only a framed worker' tasks local worker=cat -- context=a
}

@test "a context that equals a recent one is not shipped again" {
    worker='while read -r size verb register; do
        data=$(dd bs=1 count="$size" status=none)
        if [ "$verb" = set ]; then eval "held$register=$data" && echo "$data" >>shipped && continue; fi
        eval "data=\${held$register:-none}-$data"
        echo "working" >&2
        printf "7 %d\n%s" ${#data} "$data"
    done'
    same "$(tasks local slots=1 "framed=$worker" -- context=x input=1 input=2 context=y input=3 context=x input=4 context= input=5 2>errors | xargs)" \
        '7 [x-1] 7 [x-2] 7 [y-3] 7 [x-4] 7 [none-5]'
    same "$(xargs <shipped)" 'x y'
    same "$(grep -c working errors)" 5
}

@test "the descriptor wakes its caller for timers" {
    start_switch
    fails 1 'no task has got a slot' tasks queue-timeout=300ms -- noop:0
    kill -STOP "$(switch_pid | tee stopped)"
    fails 1 'does not answer' tasks -- noop:0 || failed=yes
    kill -CONT "$(cat stopped)"
    [ -z "${failed:-}" ]
}
