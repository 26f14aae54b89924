#!/usr/bin/env bats
# --pipe: where the input is cut, beside GNU parallel, and what is refused.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash
# shellcheck disable=SC2094 # cmp only reads

load ../support/common
load ../support/jobs
load ../support/peer

# cut_alike FILE OPTION...: both tools cut the file alike, also if it comes through a pipe.
cut_alike() {
    gnu_parallel -k --pipe "${@:2}" 'echo {#}; cksum' <"$1" >expected 2>/dev/null
    [ -s expected ]
    falcon-submit -k --pipe "${@:2}" --shell 'echo {#}; cksum' <"$1" | diff - expected
    dd if="$1" bs=997 status=none | falcon-submit -k --pipe "${@:2}" --shell 'echo {#}; cksum' | diff - expected
}

# Prints each block as a string of JSON.
blocks() {
    falcon-submit -k --json --pipe "$@" cat | jq -c .stdout | paste -sd' '
}

@test "blocks by size and by count are GNU parallel's" {
    seq 400000 >numbers
    cut_alike numbers
    cut_alike numbers --block 900k
    cut_alike numbers --block 900K
    cut_alike numbers -N 140001
    cut_alike numbers -n 200000
}

@test "odd bytes, empty lines and an open last line are cut as GNU parallel cuts them" {
    printf 'a b\r\n\n\0\xff\xfe"\n\n\\\n$(x) {}\nlast' >odd
    cut_alike odd --block 9
    cut_alike odd --block "$(wc -c <odd)"
    cut_alike odd -N 2
}

@test "--header : starts each block with the first line, and --csv keeps quoted lines together" {
    printf '\xef\xbb\xbfname,note\r\na,1\r\nb,"x\r\ny"\r\nc,"""z"""\r\nd,4' >table
    cut_alike table --header : -N 2
    cut_alike table --header : --block 20
    cut_alike table --csv --block 22
    same "$(tail -c +4 table | blocks --csv --header : -N 3)" \
        '"name,note\r\na,1\r\nb,\"x\r\ny\"\r\nc,\"\"\"z\"\"\"\r\n" "name,note\r\nd,4"'
    fails 0 'stdin has only a header' falcon-submit --pipe --header : false <<<name
    fails 2 'its lines end with CR alone' falcon-submit --pipe --header : cat < <(printf 'h\r1\r')
    fails 2 'add -0' falcon-submit --pipe --header : cat < <(printf 'h\0a\0')
    fails 2 'the header at byte 0 is longer than the limit of 8 MiB' falcon-submit --pipe --header : cat </dev/zero
}

@test "stdin is a pipe, so wc prints what it prints under GNU parallel" {
    same "$(seq 5000 | falcon-submit -k --pipe -N 3000 wc)" "$(seq 5000 | gnu_parallel -k --pipe -N 3000 wc)"
}

@test "-0 ends records with NUL, as --recend does" {
    printf 'a\nb\0c\0d\n\0e' >names
    same "$(falcon-submit -k -0 --pipe -N 2 od -c <names)" "$(gnu_parallel -k --pipe --recend '\0' -N 2 od -c <names)"
    same "$(blocks -0 --block 6 <names)" '"a\nb\u0000c\u0000" "d\n\u0000e"'
}

@test "every empty line is a record" {
    same "$(printf '\n\n\na\n' | blocks -N 1)" '"\n" "\n" "\n" "a\n"'
}

@test "a record that is longer than a block is a block by itself, and later blocks keep their size" {
    same "$(printf 'a\nlong line\nb\nc\nd\nlong end' | blocks --block 4)" '"a\n" "long line\n" "b\nc\n" "d\n" "long end"'
    { echo a && head -c 30000000 /dev/zero && lines '' b; } >long
    same "$(falcon-submit -k --pipe wc -c <long | xargs)" '2 30000001 2'
    same "$(falcon-submit -k --pipe --block 1G wc -c <long | xargs)" '2 30000003'
    falcon-submit -k --pipe -N 2 cat <long | cmp - long
}

@test "a record beyond the limit is refused, after the blocks before it have run" {
    fails 2 'stdin: the record at byte 2 is longer than the limit of 256 MiB' falcon-submit --pipe --dry-run cat < <(echo a && cat /dev/zero)
    same "$(printed)" cat
}

@test "empty input gives no task, and says so" {
    fails 0 'stdin is empty' falcon-submit --pipe touch ran </dev/null
    [ ! -e ran ]
    fails 2 'missing: cannot open' falcon-submit --pipe -a missing cat
    fails 2 'Is a directory' falcon-submit --pipe -a . cat
}

@test "gzip and UTF-16 pass unchanged on stdin, and are decoded by -a" {
    seq 100000 | tee plain | gzip >packed
    iconv -t UTF-16 plain >wide
    for file in packed wide; do
        fails 0 'add -a -' falcon-submit -k --pipe --block 100K cat <$file
        printed | cmp - $file
        same "$(falcon-submit -k --pipe -a $file -N 60000 cksum)" "$(falcon-submit -k --pipe -a plain -N 60000 cksum)"
        falcon-submit -k --pipe -a - cat <$file | cmp - plain
    done
    head -c 100000 packed >short
    fails 2 'short: the gzip data is cut short' falcon-submit --pipe -a short wc -l
    falcon-submit --wait "$(falcon-submit --detach -k --pipe cat <short)" | cmp - short
}

@test "a file is read from its offset, and one in /proc to its end" {
    seq 5 >five
    same "$({ read -r _ && blocks; } <five)" '"2\n3\n4\n5\n"'
    falcon-submit --pipe -a /proc/version cat | cmp - /proc/version
}

@test "a file may grow while it is read, but not be rewritten" {
    seq 300000 | tee numbers >original
    falcon-submit -j1 --pipe -a numbers --shell 'echo more >>numbers; cat' | cmp - original
    for rewrite in 'seq 9' 'seq 2 400000'; do
        cp original numbers
        fails 2 'numbers: it has changed while it was read' falcon-submit -j1 --pipe -a numbers --shell "cat; $rewrite >numbers"
        printed | cmp -n "$(printed | wc -c)" - original
    done
    seq 3 >short
    same "$(falcon-submit -j1 --pipe -N 1 -a short --shell 'cat; : >short' 2>&1 | xargs)" '1 2 3'
}

@test "a task starts as soon as its records have come" {
    mkfifo slow
    exec 5<>slow
    background sh -c 'exec falcon-submit --pipe -N 2 cat <slow 5>&-' >out
    printf '1\n2\n3' >&5
    eventually has_lines out 2
    echo 4 >&5
    exec 5>&-
    finish "$pid"
    same "$status $(xargs <out)" '0 1 2 34'
}

@test "--tag, --json, --results and --dry-run tell the blocks apart" {
    same "$(seq 3 | falcon-submit -k --tag --pipe -N 2 cat)" $'1\t1\n1\t2\n2\t3'
    same "$(seq 3 | falcon-submit -k --json --results kept --pipe -N 2 cat | jq -c '[.stdin_offset_bytes, .stdin_bytes]' | xargs)" '[0,4] [4,2]'
    same "$(cat kept/2/stdout) $(jq .stdin_offset_bytes kept/2/*.json)" '3 4'
    same "$(seq 3 | falcon-submit --dry-run --pipe -N 2 touch 'part{#}')" "$(lines 'touch part1' 'touch part2')"
    [ ! -e part1 ]
    same "$(seq 2 | falcon-submit -j1 --pipe -N 1 --shell 'echo {%}; cat /dev/stdin' | xargs)" '1 1 1 2'
}

@test "what makes no sense with --pipe is refused" {
    fails 2 'add that' falcon-submit --block 1M cat
    for size in 0 -1 1x ''; do fails 2 'is not a size above 0' falcon-submit --pipe --block="$size" cat; done
    fails 2 'give one of them' falcon-submit --pipe --block 1M -N 2 cat
    fails 2 'takes no values' falcon-submit --pipe cat ::: a
    fails 2 'takes no values' falcon-submit --pipe --array 1-2 cat
    fails 2 'one input' falcon-submit --pipe -a a -a b cat
    fails 2 'takes no --worker' falcon-submit --pipe --worker cat
    fails 2 'takes no --count' falcon-submit --pipe --count 2 cat
    fails 2 'takes no --function' falcon-submit --pipe --function noop
    fails 2 'takes no --tasks' falcon-submit --pipe --tasks a
    for option in -X --link --colsep=:; do fails 2 "takes no ${option%=*}" falcon-submit --pipe "$option" cat; done
    fails 2 'needs a COMMAND' falcon-submit --pipe --shell
    fails 2 '{} asks for a value' falcon-submit --pipe cat {} </dev/null
}

@test "a line of --tasks names a file as its stdin, which a predecessor may make" {
    mkdir there
    cat >tasks <<'END'
{"id": 1, "shell": "printf 'a\\0b' | gzip >'there/a b'"}
{"after": 1, "cwd": "there", "stdin": "a b", "argv": ["zcat"]}
{"after": 1, "stdin": "there/a b", "shell": "true; zcat | wc -c"}
{"stdin": null, "argv": ["cat"]}
END
    same "$(falcon-submit -k --json --joblog log --tasks tasks | jq -c '[.stdin, .stdout]' | paste -sd' ')" \
        '[null,""] ["a b","a\u0000b"] ["there/a b","3\n"] [null,""]'
    same "$(falcon-submit --dry-run --tasks tasks | sed -n 3p | sh)" 3
    same "$(falcon-submit --wait "$(falcon-submit --detach -k --tasks tasks)" --json | jq -c .stdin | paste -sd' ')" 'null "a b" "there/a b" null'
    sed -i 's|"there/a b"|"other"|' tasks
    fails 2 'the input has changed' falcon-submit --joblog log --resume --tasks tasks
}

@test "a stdin that cannot be read fails only its task" {
    mkfifo fifo
    printf '{"argv": ["cat"], "stdin": "%s"}\n' missing . fifo /dev/null >tasks
    falcon-submit -k --json --tasks tasks >results || true
    same "$(jq .exit results | xargs)" '126 126 126 0'
    has "$(jq -r .stderr results)" "cannot read missing, the task's stdin: No such file"
    has "$(jq -r .stderr results)" 'Is a directory'
    has "$(jq -r .stderr results)" 'it can be read only once'
    fails 2 'or use --pipe' falcon-submit --tasks - <<<'{"argv": ["cat"], "stdin": "-"}'
    fails 2 'expected the name of a file' falcon-submit --tasks - <<<'{"argv": ["cat"], "stdin": 1}'
    fails 2 'a function has no "stdin"' falcon-submit --tasks - <<<'{"function": "noop", "stdin": "a"}'
}
