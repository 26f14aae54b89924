#!/usr/bin/env bats
# Several values for each task: -n, -N and -X.
# shellcheck disable=SC2016,SC2154 # text for the tasks' shells; variables set by common.bash

load ../support/common
load ../support/peer

SHOW=(sh -c 'printf "[%s]" "$@"; echo' sh)

# The number of values in each task, for a command of one word.
sizes() {
    commands "$@" | awk '{ print NF - 1 }' | xargs
}

@test "-n, -N and -X agree with GNU parallel, on odd values too" {
    agree -n3 "${SHOW[@]}" ::: "${ODD[@]}"
    agree -n3 "${SHOW[@]}" 'pre-{}-post' '{/.}' '{#}' ::: "${ODD[@]}"
    agree -N3 "${SHOW[@]}" 'pre-{}-{.}' end ::: "${ODD[@]}"
    agree -N3 "${SHOW[@]}" '3={3}' '{1/}' '{-1}' '{1}+{}' ::: "${ODD[@]}"
    agree -N2 "${SHOW[@]}" '{3}' 'x{}' ::: a b c ::: 1 2
    agree -j4 -X "${SHOW[@]}" '<{}>' ::: "${ODD[@]}"
    agree -j2 -X -n4 "${SHOW[@]}" ::: "${ODD[@]:1}"
    agree -N0 echo once ::: a b c
    printf '%s\0' "${ODD[@]}" $'two\nlines' >stdin
    agree -0 -n5 --tag echo x
    [ ! -e hit ]
}

@test "batches in a script agree with GNU parallel" {
    agree --shell -n4 'printf "[%s]" pre{}post; echo' ::: "${ODD[@]}"
    agree --shell -N4 'printf "[%s]" pre{}post {2} ; echo' ::: "${ODD[@]}"
    agree --shell -j3 -X 'printf "[%s]" dir/{/} | cat; echo' ::: "${ODD[@]}"
    [ ! -e hit ]
}

@test "a script repeats the shell's word, whatever is quoted in it or follows it" {
    for word in '"a {} b"' "'a {} b'" 'a\ {}\ b' '"$(echo a) "{}" $(echo b)"' '"a "{}" `echo  b`"'; do
        same "$(falcon-submit -j1 -X --shell "printf '[%s]' $word|cat" ::: "${ODD[@]}")" \
            "$(printf '[a %s b]' "${ODD[@]}")"
    done
    same "$(falcon-submit -N3 --shell 'echo "$(printf "[%s]" x{})"; echo end' ::: 1 '2 2' '*')" \
        "$(lines '[x1][x2 2][x*]' end)"
    [ ! -e hit ]
}

@test "the guard covers every value of a batch" {
    fails 1 'does arithmetic on a value' falcon-submit -n9 --shell 'for v in {}; do echo $(($v)); done' ::: 1 2 3 4 5 PATH=1
    same "$(falcon-submit -N2 --shell 'echo $(({1} + 1)) {2}' ::: 1 a=b)" '2 a=b'
}

@test "a position that the last batch lacks is no argument, and is pointed out" {
    run -0 --separate-stderr falcon-submit -k -N2 "${SHOW[@]}" '{2}' '{1}' ::: a b c
    same "$output" "$(lines '[b][a]' '[c]')"
    has "$stderr" 'task 2 has only 1 value, so {2} stands for nothing'
    fails 2 '{3} asks for value 3, and a task has 2' commands -N2 echo '{3}' ::: a b
    fails 2 '-X gives a task any number' commands -X echo '{1}' ::: a b
    fails 2 'a batch has several rows' commands -n2 --header : echo '{a}' ::: a b
    fails 2 'takes no values' commands -n2 --count 3 echo
    fails 2 'use -n for a function or a worker' commands -X --worker cat
}

@test "a batch fits the system's limit, with the environment, and in a script" {
    seq -f "%0100g'" 9000 >values
    run_all() {
        falcon-submit -k -a values "$@" | cmp - values
    }
    run_all -n 9000 printf '%s\n'
    run_all -n 9000 --shell 'printf "%s\n" {}'
    run_all -X --shell 'x=$(true {}); printf "%s\n" {}'
    (
        ulimit -s 1024 # which allows 256 KiB
        A=$(printf %090000d 0)
        export A B=$A
        run_all -n 9000 printf '%s\n'
        run_all -X printf '%s\n'
    )
    same "$(sizes -n 5000 -a values x)" '5000 4000'
    same "$(sizes -N 3000 -a values x '{'{1..200}'}')" '200 200 200'
    fails 2 'the values of task 1 are longer than the limit' commands -N 9000000 --array 1-9000000 x '{1}'
}

@test "-X spreads the values evenly over the slots, though they fill several commands" {
    same "$(sizes -X -j4 --array 1-10 x)" '3 3 3 1'
    same "$(sizes -X -j8 --array 100001-120000 x)" '2500 2500 2500 2500 2500 2500 2500 2500'
    same "$(commands -X --array 1-1000 x | wc -l)" "$(falcon-submit -X --array 1-1000 sh -c echo | wc -l)"
    same "$(seq 200000 | sizes -X -j2 x)" "$(sizes -X -j2 --array 1-200000 x)"
}

@test "-X spreads over a cluster's slots, of the executors that could run the tasks" {
    start_switch
    start_executor 2
    start_executor 3 --provide big
    same "$(falcon-submit -k -X --array 1-10 echo)" "$(seq 10 | xargs -n2)"
    same "$(sizes -X --require big --array 1-9 x)" '3 3 3'
}

@test "a resumed job has the same batches on another number of slots" {
    job() {
        falcon-submit -k -X --joblog log "$@" --array 1-9 sh -c '[ "$1" != 4 ] || [ -e go ] && echo "$@"' sh
    }
    fails 1 'task 2 failed' job -j3
    touch go
    mv log.batches kept
    fails 2 "its -j or the log's .batches file" job -j2 --resume-failed
    mv kept log.batches
    same "$(job -j2 --resume-failed)" '4 5 6'
    same "$(job -j2)" "$(lines '1 2 3 4 5' '6 7 8 9')"
    same "$(job -j7 --resume)" ''
}

@test "a continued job has the same batches on a cluster that has grown" {
    start_switch
    start_executor 3
    job=$(falcon-submit --detach -k -X --array 1-9 sh -c '[ "$1" != 4 ] || [ -e go ] && echo "$@"' sh)
    fails 1 'task 2 failed' falcon-submit --wait "$job"
    same "$(falcon-submit --status "$job" --json | jq .total)" 3
    start_executor 4
    touch go
    falcon-submit --continue "$job" --resume-failed
    same "$(falcon-submit --wait "$job")" "$(seq 9 | xargs -n3)"
}

@test "a batch starts before stdin ends, and a bad line ends the job after the whole ones" {
    { lines a b && eventually test -e b && lines c; } | falcon-submit -n2 touch
    [ -e c ]
    fails 2 'stdin:4: no argument can hold a NUL' falcon-submit -n2 echo < <(printf '1\n2\n3\n4\0\n')
    same "$(printed)" '1 2'
}

@test "a worker and a function take batches, and --halt counts batches" {
    same "$(seq 5 | falcon-submit -k -n2 --worker cat)" "$(printf '1\t2\n3\t4\n5')"
    same "$(commands -N2 --function 'sleep:{2}{1}' ::: ms 1)" 'falcon-submit --function sleep ::: 1ms'
    fails 1 'halted, with 2 of 2' falcon-submit -j1 -n10 --halt soon,fail=20% --array 1-100 false
}

@test "several values are refused in an assignment or a redirection, which takes one" {
    echo kept >a
    for shape in -n2 -N2 -X '--colsep=,'; do
        for script in 'v={}; echo "$v"' 'true && A=1 v=x{/} true' 'if true; then export v={}; fi' 'echo $(v={})'; do
            fails 2 'an assignment takes one' falcon-submit "$shape" --shell "$script" ::: a uname
        done
        for script in 'sort {} >{}.out' 'sort {} 2>> {.}' 'sort {} >|{}.out' 'cat <{}'; do
            fails 2 'a redirection takes one' falcon-submit "$shape" --shell "$script" ::: a b
        done
    done
    fails 2 'an assignment takes one' falcon-submit --shell 'v={}; echo' ::: a ::: uname
    fails 2 'an assignment takes one' falcon-submit -N2 --shell 'v="{}"; echo' ::: a b
    same "$(cat a)" kept
    same "$(falcon-submit -n1 --shell 'v={}; cat <{}' ::: a)" kept
    same "$(falcon-submit -n2 --shell 'v="{}" w=$(echo {}); echo $v $w if={} >{1}.{#}; cat a.1' ::: a b)" 'a b a b if=a b'
    same "$(falcon-submit -N2 --shell=bash 'v=({}); set -- {}; echo ${v[1]} $# x={}' ::: a b)" 'b 2 x=a x=b'
}
