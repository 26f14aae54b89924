#!/usr/bin/env bats
# Every reader gives the same result for every form of a file that falcon-files(7) allows.
# shellcheck disable=SC2016,SC2154 # a prompt has a dollar; start_switch sets $address

load ../support/common
load ../support/forms

@test "task files and settings" {
    lines '{"argv":["a","}\"{"]}' '{"shell":"b"}' >tasks
    alike "$BYTES $SPREAD" tasks falcon-submit --dry-run --tasks in
    start_switch
    jq -n --arg switch "$address" '{format: "falcon-config/1", $switch}' >settings
    start_executor 1
    ln -sf "$PWD/in" "$FALCON_DIR/config.json"
    alike 'utf16le prompt' settings falcon-submit echo ran
}

@test "UTF-16 may come through a pipe a byte at a time, or span many reads" {
    lines job,submit_s,duration_s 😀,0,1 >trace
    same "$(utf16be <trace | dd bs=1 status=none | trace-replay convert -)" "$(trace-replay convert trace)"
    same "$(blanks <trace | utf16le | dd bs=1 status=none | trace-replay convert -)" "$(trace-replay convert trace)"
    seq -f '😀%g,0,1' 30000 >>trace
    trace-replay convert trace >expected
    utf16gz <trace | trace-replay convert - | cmp - expected
}

@test "what is damaged or ambiguous is named" {
    fails 2 'stdin:2: bad JSON: it holds a NUL' trace-replay sim --tasks 1 --duration 1 --rate 1 --cluster - < <(printf '{\n"nodes":2\0}')
    fails 2 'the gzip data is damaged' ocs-sched demand - < <(lines src,dst,bytes 0,1,5 | gzip && echo 1,0,5)
    fails 2 'the UTF-16 text is cut short' a2a-plan topo - < <(printf '\xff\xfea\0b')
    fails 2 'the UTF-16 text is damaged' trace-replay stats - < <(printf '\xff\xfe\0\xdca\0')
    fails 2 "for decimals or for thousands ('1,500')" trace-replay stats - <<<$'job\tsubmit_s\tduration_s\na\t0\t1,500'
    fails 2 '1,500' ocs-sched demand - <<<$'0\t1,500\n2\t0'
    fails 2 'stdin:2: the JSON is cut short' falcon-submit --dry-run --tasks - <<<$'{\n"shell": "a"'
    fails 2 'stdin:1: each line must be one task' falcon-submit --dry-run --tasks - <<<$'echo a\n{"shell":"b"}'
    fails 2 'put a # before it' a2a-plan topo --sft 2,2,3 --hosts - <<<$'login\nh0'
    fails 0 'left out 1 row' trace-replay convert - <<<$'{\n{"job":"a","submit_s":0,"duration_s":1}'
    has "$(printed)" '"job":"a"'
}

@test "every reader refuses a spreadsheet, an archive, another compression, and UTF-16 without its mark" {
    echo 0,1 >matrix
    tar -czf archive matrix
    printf 'PK\3\4\x14\0' >book
    printf '\xfd7zXZ\0\n' >packed
    iconv -f UTF-8 -t UTF-16LE matrix >unmarked
    for reader in 'a2a-plan topo' 'a2a-plan check' 'ocs-sched demand' 'trace-replay stats' 'trace-replay report' \
        'falcon-submit --dry-run --tasks'; do
        read -ra reader <<<"$reader"
        for file in archive book packed unmarked; do
            cause="$file:1: a NUL byte shows that this is not text"
            [ "${reader[0]} $file" != 'ocs-sched archive' ] || cause='archive: this is a tar archive'
            fails 2 "$cause" "${reader[@]}" "$file"
        done
        fails 2 stdin "${reader[@]}" - <<<'BZh91AY&SY'
    done
}

@test "no message passes a file's control characters to the terminal" {
    for program in 'a2a-plan topo' 'ocs-sched demand' 'trace-replay stats' 'falcon-submit --dry-run --tasks' 'falcon-swctl load'; do
        read -ra program <<<"$program"
        fails 2 'é?[2J???x' "${program[@]}" $'é\e[2J\n\xc2\x9bx'
    done
}

@test "the values of falcon-submit stay byte for byte, with one warning of CR" {
    lines '$ a' b | crlf | mark >values
    falcon-submit -k -a values printf '%s\n' 2>warnings | cmp - values
    same "$(grep -c 'ends in CR' warnings)" 1
}

@test "a damaged object takes no other with it" {
    task() { echo "{\"job\":\"$1\",\"submit_s\":0,\"duration_s\":1}"; }
    for damage in $'{\ngarbage' '[{"x":1' $'{\n  "job": "b",'; do
        same "$({ task a && echo "$damage" && task d | jq . && task e; } | trace-replay convert - | jq -j .job)" ade
    done
    fails 2 'a list is never closed' trace-replay convert - < <(task a && lines '{' '"after": [' && task d)
    fails 2 'stdin:3: the text turns to UTF-16' trace-replay convert - < <(lines job,submit_s,duration_s a,0,1 && echo b,0,1 | utf16le)
}
