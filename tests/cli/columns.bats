#!/usr/bin/env bats
# Cells, names and linked sources, and the replacement strings for them.
# shellcheck disable=SC2016,SC2154,SC1083 # text for the tasks' shells; variables set by common.bash

load ../support/common
load ../support/peer

SHOW=(sh -c 'printf "[%s]" "$@"; echo' sh)

@test "linked sources, files of values and negative positions agree with GNU parallel" {
    lines "${ODD[@]}" >odd
    lines 1 2 3 >three
    lines x y >stdin
    agree --link "${SHOW[@]}" :::: three odd -
    agree "${SHOW[@]}" ::: a b :::+ "${ODD[@]}" :::: three ::::+ odd
    agree "${SHOW[@]}" '{-1}' '{-3/.}' :::: - ::: 1 2 :::+ 3 4
    same "$(commands -a three x :::+ a b c | xargs)" 'x 1 a x 2 b x 3 c'
    run -0 --separate-stderr commands echo :::: three :::+ a b
    has "$stderr" 'three has more values than a source that it is linked with'
    fails 2 ':::: needs a file' commands echo ::::
    fails 2 '{-2} asks for source 2, of 1' commands echo {-2} ::: a
}

@test "--colsep agrees with GNU parallel" {
    printf ' %s\t x/y.z \t\r\n' "${ODD[@]}" >stdin
    agree --colsep '\t' "${SHOW[@]}" '{2/.}' '{1}' '{-1}'
    agree --shell -C '\t' 'printf "[%s]" {}; echo'
    lines 'a, b;;c  d|e1f' '' ' g]h-i.j' >stdin
    for pattern in ' ' ' +' '\s*[,;]\s*' '\|' '[\]\-\d]' '(?:;;|\.)'; do
        agree --colsep "$pattern" "${SHOW[@]}"
    done
    agree --colsep , -N2 "${SHOW[@]}" {4} {1} ::: a,b c,d e,f g,h
    [ ! -e hit ]
}

@test "a --colsep that would mean something else is refused" {
    fails 2 'and \| for a bar' commands --colsep '|' echo ::: a
    fails 2 'the only kind of group' commands --colsep '(,)' echo ::: a
    fails 2 '+? is not supported' commands --colsep ' +?' echo ::: a
    fails 2 '\K is not supported' commands --colsep 'a\K' echo ::: a
    fails 2 'repeats too much' commands --colsep '(?:a{999}){999}' echo ::: a
    fails 2 'must be one character' commands --csv --colsep ', ' echo ::: a
}

@test "--csv and --header agree with GNU parallel" {
    lines 'in file,n,note' '"a, b/c.d",1,"2""x4"" plank"' "it's,2,\"two" 'lines"' '#x,$(touch hit),' >stdin
    agree --csv "${SHOW[@]}" {3} {1}
    agree --csv --header : "${SHOW[@]}" '{note}' '{in file}' '{in file/.}' '{in file//}' '{n}{2}'
    agree --shell --csv --header : 'printf "[%s]" {n} {note} {in file/}; echo'
    printf 'a\tb\n 1\t2 \n' >stdin
    agree --header : "${SHOW[@]}" {b} {a}
    agree --header : "${SHOW[@]}" {size} {odd.} ::: odd "${ODD[@]}" ::: size 1 2
    agree --header : --link "${SHOW[@]}" {b} {c} :::: - ::: c x y
    [ ! -e hit ]
}

@test "CSV as spreadsheets save it gives the clean file's tasks" {
    sweep() {
        commands --csv --header : --json run {name} {rate} "$@" | jq -c '[.argv, .values]'
    }
    lines name,rate '"a,b;c",0.5' '"two' 'lines",1' >clean
    expected=$(sweep :::: clean)
    has "$expected" '[["run","two\nlines","1"],{"name":"two\nlines","rate":"1"}]'
    printf '\357\273\277name,rate\r\n"a,b;c",0.5\r\n"two\nlines",1\r\n' >bom
    printf 'name;rate;;\r\n"a,b;c";0.5;;\r\n;;;\r\n"two\r\nlines";1;;\r\n\r\n' >semicolons
    printf 'sep=;\r"name";"rate"\r"a,b;c";"0.5"\r"two\nlines";"1"' >stated
    printf 'name\trate\n"a,b;c"\t0.5\nname\trate\n"two\nlines"\t1\n' | iconv -t UTF-16 | gzip >joined
    for form in bom semicolons stated joined; do
        same "$(sweep <"$form")" "$expected"
        same "$(sweep ::: n 1 2 :::: "$form" | sed 's/"n":".",//')" "$(lines "$expected" "$expected")"
    done
    same "$(printf '"a\nb";"c\nd"\n1;2\n' | commands --csv --header : echo {2})" 'echo 2'
}

@test "CSV that could be read in two ways is refused with the cause" {
    fails 2 "stdin:1: the cells may be separated by ',' or by ';'" commands --csv echo <<<'1,5;2'
    fails 2 "stdin:2: '0,5' may be a number with a decimal comma" commands --csv --header : echo <<<$'a;b\n0,5;1'
    same "$(commands --csv --colsep ';' echo {1} <<<'0,5;1')" "echo '0,5'"
    fails 2 'stdin:2: a quote is never closed' commands --csv echo <<<$'a,b\n"c,d\ne,f'
    fails 2 'looks like a header, as the command has {rate}' commands --csv echo {rate} <<<$'rate\n1'
    same "$(printed)" ''
    fails 2 'expected a colon' commands --header 1 echo
}

@test "an unknown name is refused before anything runs, with the nearest column" {
    lines model,learning_rate,seed,seed a,1,2,3 >sweep
    echo kept >log
    fails 2 "no column is called 'lerning_rate'; the nearest in the first row are 'learning_rate'" \
        falcon-submit --joblog log --csv --header : -a sweep touch {model} {lerning_rate/}
    same "$(cat log)" kept
    fails 2 "no column is called 'modle'" falcon-submit --csv --header : touch {modle} < <(sleep 0.1 && cat sweep)
    [ ! -e a ]
    fails 2 "the first row has only 'Sweep of May'" commands --csv --header : echo {model} < <(echo Sweep of May && cat sweep)
    fails 2 'so {model} stands for nothing' commands --csv --header : -a sweep --worker echo {model}
    same "$(commands --csv --header : echo {learning_rate.} {a} {A} <<<$'Learning Rate,A,a\n1.5,2,3')" 'echo 1 3 2'
    fails 2 '{seed} names two columns' commands --csv --header : -a sweep echo {seed}
    same "$(commands --csv --header : --json -a sweep echo '{ print }' '${x}' '{a,b}' '{a..c}' '{"k":{model}}' | jq -c '.argv, .values')" \
        "$(lines '["echo","{ print }","${x}","{a,b}","{a..c}","{\"k\":a}"]' '{"model":"a","learning_rate":"1","seed":"2","4":"3"}')"
    run -0 --separate-stderr commands --header : echo {a} ::: a
    has "$stderr" 'has only a header, so there are no tasks'
}

@test "a row of the wrong width is named by its line, after the rows before it have run" {
    lines a,b '"1' '1",2' 3 4,5 >short
    fails 2 'short:4: the row has 1 cell, and the header has 2' falcon-submit --csv --header : -a short echo {b}
    same "$(printed)" 2
    fails 2 'short:4: the row has 1 cell, and the command asks for cell 2' commands --csv -a short echo {2}
    fails 2 'short:4: the row has 1 cell, and the first row has 2' commands --csv -a short echo {3} ::: x
    fails 2 'stdin:2: the row has 3 cells, and the header has 2; use --csv' commands -C , --header : echo <<<$'a,b\n"1,1",2'
    fails 2 'the list after :::, word 2: the row has 1 cell' commands -C , echo {2} ::: a,b c
}

@test "rows start before stdin ends" {
    { lines name,n '"first",1' && eventually test -e first && lines second,2; } | falcon-submit --csv --header : touch {name}
    [ -e second ]
}

@test "named values are in the tag, the JSON, the results and a detached job's records" {
    sweep=(--header : --array 7 echo {rate} ::: rate 0.1 'a "b"')
    same "$(falcon-submit -k --tag "${sweep[@]}")" "$(printf '1=7 rate=%s\t%s\n' 0.1 0.1 'a "b"' 'a "b"')"
    expected=$(lines '{"1":"7","rate":"0.1"}' '{"1":"7","rate":"a \"b\""}')
    same "$(falcon-submit -k --json --results out "${sweep[@]}" | jq -c .values)" "$expected"
    same "$(jq -c .values out/*/result.json)" "$expected"
    job=$(falcon-submit --detach -k "${sweep[@]}")
    same "$(falcon-submit --wait "$job" --json | jq -c .values)" "$expected"
    has "$(falcon-submit --wait "$job" --tag)" $'1=7 rate=0.1\t0.1'
    same "$(falcon-submit --status "$job" --json | jq .total)" 2
    same "$(commands --json --csv --header : echo <<<$',1\na,b' | jq -c .values)" '{"1_":"a","1":"b"}'
    same "$(commands --json --header : echo ::: a $'\377' | jq -c .values_base64)" '{"YQ==":"/w=="}'
    same "$(falcon-submit --csv --header : --worker --json cat <<<$'a,b\n1,2' | jq -c '[.values, .stdout]')" '[{"a":"1","b":"2"},"1\t2\n"]'
}

@test "{%} is the slot on the executor that runs the task" {
    agree -j1 echo {%} {} 'a{%}{%}' ::: '{%}' b
    start_switch
    start_executor 3
    falcon-submit --array 1-3 sh -c "$AWAIT"'touch slot{%}; await slot1 && await slot2 && await slot3 && [ {%} = $FALCON_SLOT ]'
    falcon-submit --array 1-9 --shell 'v=$(echo {}); [ $(({%} + 0)) = $FALCON_SLOT ] && [ "$(echo {%})" = '"'{%}' ]"
    same "$(commands echo {%} ::: a)" "echo '{%}'"
    fails 2 'cannot be given to a function' commands --function 'sleep:{%}ms' --count 1
}

@test "--array takes lists" {
    same "$(commands --array 30,1,3,08-12:2 x ::: a | xargs)" 'x 30 a x 1 a x 3 a x 08 a x 10 a x 12 a'
    same "$(commands --array 1-2 --array 5,7-8 x {1}{2} | xargs)" 'x 15 x 17 x 18 x 25 x 27 x 28'
    fails 2 'two of its ranges overlap' commands --array 3,1-5 x
    fails 2 'use -j' commands --array 1-9%2 x
    fails 2 'expected FIRST-LAST' commands --array 1,,2 x
}

@test "replacement strings that only GNU parallel has are refused, unless --no-replace is given" {
    for string in '{= $_++ =}' '{=2 s/a/b/=}' {0} {0.} {01} '{1 /}'; do
        fails 2 'not supported' commands echo "x$string" ::: a ::: b
        fails 2 '--no-replace' commands echo "$string" </dev/null
        same "$(commands --json --no-replace echo "$string" | jq -r '.argv[1]')" "$string"
    done
    fails 2 'Perl code' commands --shell mv {} {= s/a/b/ =} ::: a
}

@test "the braces of awk, shells, Python and JSON stay as they are" {
    for text in '{print $1}' '{print}' '{n++}' '{/a/ && n++}' '{a,b}' '{1..3}' '{01..10}' 'f{,.bak}' '{/a,/b}' \
        '${0}' '${#x}' '{"a":{"b":0}}' '{:2}' '{:-3}' '{% if %}' 'a{0,2}' '{-}' '{=' '%{http_code}' \
        '/a/{/b/d}' '{..}' '{%.gz}' '{#x}' '{:-none}' '{{.ID}}' 's/x{0,3}//'; do
        same "$(commands --json echo "$text" ::: v | jq -r '.argv[1:] | join(" ")')" "$text v"
    done
    same "$(falcon-submit --worker sed -u 's/a\{0\}/{0}/' ::: v)" '{0}v'
}
