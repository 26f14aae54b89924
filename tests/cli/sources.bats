#!/usr/bin/env bats
# How arguments and input become tasks.
# shellcheck disable=SC2016 # single quotes keep text for the tasks' shells

load ../support/common

commands() {
    falcon-submit --dry-run "$@"
}

@test "the example of the README prints its hundred answers in order" {
    same "$(seq 100 | falcon-submit -k -- factor {})" "$(seq 100 | factor)"
}

@test "a command alone is one task, whose stdin is empty" {
    same "$(echo unread | falcon-submit sh -c 'cat; echo once')" once
}

@test "values are appended, and several sources give every combination" {
    lines x y >file
    same "$(commands -a file --array 1-5:4 echo ::: a)" "$(lines 'echo x 1 a' 'echo x 5 a' 'echo y 1 a' 'echo y 5 a')"
    same "$(lines p '' | commands --array 08-10 -a - echo '{2}{1}')" "$(lines echo\ {p,}08 echo\ {p,}09 echo\ {p,}10)"
}

@test "a later source of any size is replayed for each earlier value" {
    seq 300000 >file
    commands --array 1-2 -a file echo | cut -d' ' -f3 | cmp - <(cat file file)
}

@test "replacement strings agree with GNU parallel" {
    values=(a/b.c/ .rc a/.rc / /a a.b/c a. a//b '' a/b/ .. dir/x.tar.gz 'a b/c d.e' '{}' //a)
    for form in '{}' '{.}' '{/}' '{//}' '{/.}' '{#}' '{1.}' '{2}' 'x{}y' '{1/.}{2//}'; do
        same "$(falcon-submit -k printf '[%s]' "$form" ::: "${values[@]}" ::: u/v.w)" \
            "$(HOME=$PWD parallel -k -q printf '[%s]' "$form" ::: "${values[@]}" ::: u/v.w)"
    done
}

@test "a brace after a dollar, other braces and --no-replace are plain text" {
    same "$(commands --json echo '${1}' '{a}' '{0,1}' '{' {} ::: '{#}' | jq -c .argv)" '["echo","${1}","{a}","{0,1}","{","{#}"]'
    same "$(commands --no-replace find -exec echo {} ::: ';' </dev/null)" "find -exec echo '{}' ::: ';'"
    same "$(commands --no-replace --array 7 echo {})" "echo '{}' 7"
    fails 2 '{3} asks for source 3, of 1; use --no-replace' commands grep -E 'a{3}' </dev/null
}

@test "values arrive byte for byte" {
    printf 'a b\0it'\''s\0"$HOME"\0*\0two\nlines\0\377\376\0\0-n\0back\\slash\0 pad \0' >values
    falcon-submit -0 -k printf '%s\0' {} <values >out
    cmp out values
    same "$(printf 'no newline' | falcon-submit echo {})" 'no newline'
}

@test "--shell quotes a value wherever it stands" {
    printf '%s\0' 'a  b' "it's" '"' '$(touch hit)' '`touch hit`' "'; touch hit; '" '"; touch hit; "' "\\" '*' '~' $'x\ny' ')' >values
    for script in 'printf "%s\0" {}' 'printf "%s\0" "{}"' "printf '%s\\0' '{}'" 'printf "%s\0"' \
        'printf "%s\0" "$(printf %s {})"' 'printf "%s\0" "$(printf %s "{}")"' \
        ": \\' \"it's\" \$((1 << 2)) \${HOME}; (v={}; printf '%s\\0' \"\$v\") # it's" \
        'printf "%s\0" "`printf %s {}`"' 'printf "%s\0" "${unset:-{}}"' 'p=; printf "%s\0" $p{}' \
        'printf "%s\0" "$(case {} in *) printf %s {};; esac)"' "printf '%s\\0' \"\$(printf %s '{}')\""; do
        falcon-submit -0 -k --shell -a values "$script" | cmp - values
    done
    [ ! -e hit ]
}

@test "--shell never runs a value, even where it cannot follow the script" {
    printf '%s\0' '$(touch hit)' '`touch hit`' $'\ntouch hit\n#' "'; touch hit; '" >values
    for script in 'echo $(( {} + 1 ))' 'echo "$(( {} ))"' '(true)# {}' $'echo a \\\n# {}' 'echo "$$({})"' 'true # {}'; do
        run falcon-submit -0 --shell -a values "$script"
        [ "$status" -le 1 ]
    done
    falcon-submit -0 --shell=bash -a values "echo \$'{}'"
    [ ! -e hit ]
    for script in 'echo \{}' $'cat <<E\n{}\nE'; do
        fails 2 '{} cannot be put after' falcon-submit --shell "$script" ::: x
    done
}

@test "--shell keeps a plain value apart from its neighbours" {
    same "$(falcon-submit --shell 'p=out_; echo $p{} $(({} * 2)); echo {}>file' ::: 2) $(cat file)" 'out_2 4 2'
    same "$(falcon-submit --shell 'echo {}>file; cat file' ::: 2)" 2
    same "$(commands --shell 'gzip {} >{.}.gz' ::: a.txt)" "gzip a.txt >'a'.gz"
}

@test "--shell with no command runs each line" {
    same "$(lines 'echo a | tr a b' 'echo {} "c  d"' | falcon-submit -k --shell)" "$(lines b '{} c  d')"
    same "$(falcon-submit --shell ::: 'echo $((2 * 3))')" 6
}

@test "--dry-run prints what a shell would run, and runs nothing" {
    commands touch {} ::: "it's a file" >script
    [ ! -e "it's a file" ]
    [ ! -e "$FALCON_DIR" ]
    sh script
    [ -e "it's a file" ]
}

@test "--tasks takes argv, shell, env, cwd and timeout_s" {
    mkdir sub
    cat >tasks <<'END'
{"argv": ["printenv", "A", "B"], "env": {"A": "task"}}

{"argv": ["printenv", "PWD"], "cwd": "/usr"}
{"shell": "pwd -P", "cwd": "sub", "timeout_s": null, "priority": 0}
{"shell": "trap '' TERM; echo begun; sleep 60", "timeout_s": 2}
END
    fails 1 'task 4 failed' falcon-submit -k --env A=job --env B=job --tasks tasks
    same "$(printed)" "$(lines task job /usr "$(pwd -P)/sub" begun)"
    has "$(cat ../stderr)" 'timed out'
}

@test "a malformed --tasks line is named, after the tasks before it have run" {
    lines '{"argv":["echo","first"]}' '' '{"argv":' '{"argv":["touch","later"]}' >tasks
    fails 2 'falcon-submit: tasks:3: ' falcon-submit --tasks tasks
    same "$(printed)" first
    [ ! -e later ]
}

@test "each way to get a --tasks line wrong is explained" {
    while IFS='|' read -r line message; do
        fails 2 "$message" commands --tasks - <<<"$line"
        has "$(cat ../stderr)" 'stdin:1: '
    done <<'END'
["ls"]|expected a JSON object
{}|either "argv" or "shell"
{"argv":["a"],"shell":"b"}|either "argv" or "shell"
{"argv":[]}|expected a list of strings
{"argv":"ls"}|expected a list of strings
{"argv":["sleep",1]}|item 2 is not a string
{"argv":["a\u0000"]}|\u0000
{"argv":["a"],"argv":["b"]}|duplicate
{"argv":["a"],"evn":{}}|unknown key "evn"
{"argv":["a"],"env":{"A=":"b"}}|cannot name a variable
{"argv":["a"],"env":{"A":1}}|A is not a string
{"argv":["a"],"cwd":""}|directory
{"argv":["a"],"timeout_s":"5"}|number of seconds
{"argv":["a"],"priority":4}|from 0 to 3
{"argv":["a"],"prefer":[1]}|name of a node
{"argv":["a"],"require":[1]}|name of a tag
{"argv":["a"],"require":"a b"}|no comma or space
{"function":["noop"]}|expected a string
{"function":"noop","argv":["a"]}|either "argv" or "shell"
END
}

@test "gzipped input is recognised, and damage to it is an error" {
    (seq 50000 | gzip && echo last | gzip) >values
    commands -a values echo | cut -d' ' -f2 | cmp - <(seq 50000 && echo last)
    head -c 50000 values >short
    fails 2 'short: the gzip data is cut short' commands -a short echo
    same "$(printf '\037\n' | commands --json echo {} | jq -c .argv)" '["echo","\u001f"]'
}

@test "odd values are refused or warned of" {
    fails 2 'stdin:2: no argument can hold a NUL; use -0' commands echo {} < <(printf 'a\nb\0c\n')
    fails 2 'stdin:1: the line is longer than the limit' commands echo {} </dev/zero
    fails 0 'ends in CR' commands echo {} < <(printf 'a\r\n')
}

@test "a source with no values is named, and is no failure" {
    : >nothing
    fails 0 'falcon-submit: stdin is empty' falcon-submit echo {} </dev/null
    fails 0 'nothing is empty' falcon-submit --array 1-3 -a nothing echo
    fails 0 'nothing is empty' falcon-submit --tasks nothing
    fails 0 'the list after ::: is empty' falcon-submit echo :::
    same "$(wc -l <../stderr)" 1
}

@test "bad usage is exit 2" {
    fails 2 'no COMMAND' falcon-submit
    fails 2 'no COMMAND' falcon-submit ::: a
    fails 2 'unknown option --bogus' falcon-submit --bogus true
    fails 2 'unknown option --dry' falcon-submit --dry true
    fails 2 'unknown option -z' falcon-submit -kz true
    fails 2 '-j needs a value' falcon-submit -j
    fails 2 '--tag takes no value' falcon-submit --tag=x true
    fails 2 '0 would start every task at once' falcon-submit -j0 true
    fails 2 'missing: cannot open' falcon-submit -a missing true
    fails 2 'Is a directory' falcon-submit -a . true
    fails 2 'only one source can be stdin' falcon-submit -a - -a - true
    fails 2 'takes no COMMAND' falcon-submit --tasks - true
    fails 2 ':::+ goes in step with the source before it' falcon-submit echo :::+ b
    fails 2 'takes no --tag' falcon-submit --json --tag true
    for range in 5-1 1-5:0 a-b 1- -3 1-2-3 ''; do
        fails 2 'expected FIRST-LAST' falcon-submit --array "$range" true
    done
}

@test "tasks start before stdin ends" {
    { echo first && eventually test -e first && echo second; } | falcon-submit touch {}
    [ -e second ]
}

# streams FILTER OPTION...: the first task runs while the pipe is still open.
streams() {
    local first=first second=second
    [ "$2" != --tasks ] || first='{"argv":["touch","first"]}' second='{"argv":["touch","second"]}'
    rm -f first second
    {
        echo "$first" | "$1"
        eventually test -e first && echo "$second" | "$1"
    } | falcon-submit "${@:2}"
    [ -e second ]
}

@test "-a and --tasks start tasks before a pipe ends, gzipped or not" {
    for filter in cat gzip; do
        streams "$filter" -a - touch
        streams "$filter" --tasks -
    done
}
