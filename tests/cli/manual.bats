#!/usr/bin/env bats
# Runs the commands of the README and of the manual's examples, as they are printed. Every host is
# this one, and the largest job is made smaller. ssh and scp are real, and other people's programs
# are otherwise stand-ins.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common
load ../support/sshd

stand_in() {
    lines '#!/bin/sh' "$2" >"$1"
    chmod +x "$1"
}

furnish() {
    export HOME=$PWD/home PATH=$PWD/bin:$PATH
    mkdir -p bin build home logs
    ln -s "$BUILD/bin" build/bin
    ln -s "$ROOT/examples" examples
    stand_in bin/sudo 'exec "$@"'
    stand_in bin/convert 'cp "$1" "$2"'
    stand_in bin/curl 'touch "${2##*/}"'
    stand_in bin/ibnetdiscover 'cat fabric.dump'
    stand_in bin/sacct 'echo "JobID|Submit|Start|End|NCPUS" && echo "7|2024-03-01T10:00:00|2024-03-01T10:01:00|2024-03-01T11:00:00|64"'
    for program in simulate work trial; do stand_in $program 'echo "$@"'; done
    touch a.log a.jpg
    echo one | gzip >logs/a.gz
    lines one two | tee inputs >urls
}

# commands PAGE [SECTION]
commands() {
    sed -n "/^# ${2:-}/,\$p" "$ROOT/$1" | sed -n '/^# SEE ALSO/q; s/^    \([^ ]\)/\1/p' |
        sed 's/^\(head\|node\)\$ //; s/0\.0\.0\.0:7411/127.0.0.1:0/; s/ --switch head:7411//; s/1-100000/1-100/'
}

run_line() {
    echo "$1"
    case $1 in
    make\ *) grep -q "^$(cut -d' ' -f2 <<<"$1"):" "$ROOT/Makefile" ;; # which is what runs this test
    *scp\ *) ;; # which has a test of its own
    falcon-exec*) read -ra words <<<"$1" && start_executor 2 "${words[@]:1}" ;;
    *ocs-sched\ emulate*)
        unshare --net true 2>/dev/null && [ -w /dev/net/tun ] || return 0
        line=${1/emulate/emulate --prefix falcon-manual-$$-}
        bash -o pipefail -c "${line/ocs0/falcon-manual-$$-0}" >>printed
        ;;
    *) bash -o pipefail -c "$1" >>printed </dev/null ;;
    esac
}

# run_all PAGE [SECTION]
run_all() {
    mapfile -t all < <(commands "$@")
    [ ${#all[@]} -gt 1 ]
    for command in "${all[@]}"; do run_line "$command"; done
}

# A fabric in ibnetdiscover's words: 64 hosts of four leaves, each cabled to two spines.
fabric() {
    for leaf in 0 1 2 3; do
        printf '\nSwitch\t24 "S-%016x"\t\t# "leaf %d" enhanced port 0 lid %d lmc 0\n' $((0x100 + leaf)) $leaf $((1 + leaf))
        for port in {1..16}; do printf '[%d]\t"H-%016x"[1]\n' "$port" $((0x1000 + 2 * (16 * leaf + port))); done
        printf '[%d]\t"S-%016x"[%d]\n' 21 0x200 $((1 + leaf)) 22 0x201 $((1 + leaf))
    done
    for spine in 0 1; do
        printf '\nSwitch\t24 "S-%016x"\t\t# "spine %d" enhanced port 0 lid %d lmc 0\n' $((0x200 + spine)) $spine $((5 + spine))
        for leaf in 0 1 2 3; do printf '[%d]\t"S-%016x"[%d]\n' $((1 + leaf)) $((0x100 + leaf)) $((21 + spine)); done
    done
    for host in {1..64}; do
        printf '\nCa\t1 "H-%016x"\t\t# "gpu%02d mlx5_0"\n' $((0x1000 + 2 * host)) "$host"
        printf '[1](%x)\t"S-%016x"[%d]\t\t# lid %d lmc 2\n' $((0x1001 + 2 * host)) $((0x100 + (host - 1) / 16)) $((1 + (host - 1) % 16)) $((8 + 4 * host))
    done
}

traces() {
    gzip <"$ROOT/tests/cli/traces/swf.txt" >jobs.swf.gz
    trace-replay gen --tasks 50 --duration 1s --rate 1 -o jobs.jsonl
    trace-replay convert jobs.jsonl --as csv -o jobs.csv
    cp examples/cluster.json .
}

@test "the README's commands run" {
    furnish
    traces
    fabric >fabric.dump
    cp "$BUILD/examples/primes.so" .
    # One raw IPv4 packet of 1,500 bytes, from 10.0.1.1 to 10.0.2.1.
    printf '\xd4\xc3\xb2\xa1\2\0\4\0\0\0\0\0\0\0\0\0\xff\xff\0\0\x65\0\0\0\0\0\0\0\0\0\0\0\x14\0\0\0\xdc\5\0\0' >racks.pcap
    printf '\x45\0\5\xdc\0\0\0\0\x40\x11\0\0\x0a\0\1\1\x0a\0\2\1' >>racks.pcap
    lines size,seed large,7 >sweep.csv
    run_all README.md ''
    has "$(<printed)" '"values":{"size":"large","seed":"7"}'
    zcat numbers.gz | cmp - <(seq 1000000)
    has "$(<printed)" '100: 2 2 5 5'
    ls a.log.gz opensm.lft schedule.json report.html
}

@test "the README's cluster runs, with a node that gets its key by scp" {
    start_sshd head
    start_sshd node
    furnish
    mapfile -t all < <(sed -En 's/^    (head|node)\$ //p' "$ROOT/README.md")
    address=$(bash -c "${all[0]/0.0.0.0:7411/127.0.0.1:0}")
    ssh -n node "${all[1]}"
    background ssh -n node "echo \$\$ >executor.pid && exec ${all[2]/head:7411/$address}"
    bash -o pipefail -c "${all[3]}" | sort -n | cmp - <(paste <(seq 1000) <(seq 1000))
    same "$(falcon-submit --json true | jq -r .node)" node
}

@test "the README's nightly line does all its work each night, and --resume finishes a night" {
    furnish
    nightly=$(commands README.md '' | grep -e '--unique nightly')
    for _ in 1 2; do same "$(bash -c "$nightly" | sort | xargs)" 'one two'; done
    lines three four five >inputs
    same "$(bash -c "$nightly" | sort | xargs)" 'five four three'
    sed -i /four/d log
    same "$(bash -c "${nightly/--unique/--resume --unique}")" four
}

@test "falcon-submit's examples run" {
    furnish
    run_all man/falcon-submit.1.md EXAMPLES
    same "$(cat a.count)" 1
    ls a.png one two
}

@test "falcon-input's examples run" {
    furnish
    run_all man/falcon-input.7.md EXAMPLES
}

@test "falcon-pipe's examples run" {
    furnish
    run_all man/falcon-pipe.7.md EXAMPLES
    sort -n sorted.[1-4] | cmp - <(seq 1000000)
}

@test "falcon-swctl's examples run" {
    start_sshd head
    furnish
    mapfile -t all < <(commands man/falcon-swctl.1.md EXAMPLES)
    same ${#all[@]} 2
    run_line "${all[0]}"
    start_executor 1
    background bash -c "${all[1]}" >assigned
    assigns() { falcon-submit --function noop --count 100 >/dev/null && [ -s assigned ]; }
    eventually assigns
    falcon-swctl stop
    finish "$pid"
    same "$(jq -sc 'map(.op) | unique' assigned)" '["assign"]'
}

@test "falcon-tofino's examples run" {
    furnish
    ln -s "$ROOT/p4" p4
    run_all man/falcon-tofino.7.md PROFILES
    grep -Ex 'features +none' printed
    same "$(jq -r .profile settings.json)" tofino1
}

@test "a2a-plan's examples run" {
    furnish
    fabric >fabric.dump
    run_all man/a2a-plan.1.md EXAMPLES
    run -1 grep -x replan printed
}

@test "ocs-sched's examples run" {
    furnish
    run_all man/ocs-sched.1.md EXAMPLES
    xmllint --noout days.svg
}

@test "trace-replay's examples run" {
    furnish
    traces
    for task in {1..100}; do
        for event in 0 1 4; do echo "$((task * 1000000 + event * 250000)),,$task,0,,$event,u,0,0,,,,"; done
    done | gzip >task_events.csv.gz
    start_switch
    start_executor 2
    run_all man/trace-replay.1.md EXAMPLES
    has "$(<printed)" 'submitted late'
}

@test "no underscore in the manual is taken for emphasis, and no power for a superscript" {
    for page in "$ROOT"/man/*.md; do
        name=$(basename "$page" .md)
        same "$name $(tr -cd _ <"$BUILD/man/$name")" "$name $(tr -cd _ <"$page")"
        same "$name $(sed 's/\\(ha/^/g' "$BUILD/man/$name" | tr -cd ^)" "$name $(tr -cd ^ <"$page")"
    done
}

# The pages of this manual that stdin mentions, each as in falcon-state.5.
pages_mentioned() {
    grep -aEo '\b(a2a|falcon|ocs|trace)(-[a-z]+)*\([1-8]\)' | tr '(' . | tr -d ')' | sort -u
}

all_pages() {
    basename -s .md "$ROOT"/man/*.md | sort
}

@test "each page that is mentioned exists, and each page is mentioned by another" {
    cd "$ROOT"
    same "$(grep -rah '' README.md CHANGELOG.md bin examples lib man p4 schedules tests | pages_mentioned)" "$(all_pages)"
    same "$(for page in $(all_pages); do pages_mentioned <"man/$page.md" | sed "/^$page\$/d"; done | sort -u)" "$(all_pages)"
}

@test "SEE ALSO leads from the README's entry points to every page" {
    cd "$ROOT"
    reached=$(sed -n '/^## Manual/,/^## /p' README.md | pages_mentioned)
    until [ "$reached" = "${before:-}" ]; do
        before=$reached
        reached=$(for page in $before; do
            echo "$page"
            sed -n '/^# SEE ALSO/,$p' "man/$page.md" | pages_mentioned
        done | sort -u)
    done
    same "$reached" "$(all_pages)"
}
