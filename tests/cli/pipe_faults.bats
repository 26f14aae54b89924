#!/usr/bin/env bats
# --pipe: blocks reach other executors whole, and survive retries, faults and resuming.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/hosts
load ../support/jobs

@test "executors get blocks of any size unchanged, and a retry gets the same block" {
    start_switch
    start_executor 2
    start_executor 1
    { seq 3000 && head -c 20000000 /dev/urandom; } >data
    falcon-submit -k --pipe cat <data | cmp - data
    falcon-submit -k --pipe --block 17M cat <data | cmp - data
    seq 30000 | falcon-submit -k --pipe --block 4100 cat | cmp - <(seq 30000)
    for where in --local "--switch=$address"; do
        falcon-submit "$where" -k --pipe --block 7M --retries 1 --shell '[ $FALCON_ATTEMPT = 2 ] && exec cat; head -c 99; exit 1' <data | cmp - data
    done
}

@test "a task that leaves its stdin unread, closes it or times out holds up nothing" {
    start_switch
    start_executor 2
    seq 800000 >data
    for where in --local "--switch=$address"; do
        same "$(falcon-submit "$where" -k --pipe --block 2M echo '{#}' <data | xargs)" '1 2 3'
        same "$(falcon-submit "$where" -k --pipe -N 400000 --shell 'head -n1; exec <&-; sleep 0.1' <data | xargs)" '1 400001'
        fails 1 'timed out' falcon-submit "$where" --pipe --block 9M --timeout 0.1 sleep 60 <data
    done
}

@test "--halt stops reading endless input" {
    fails 1 halted falcon-submit --pipe --halt now,fail=1 test '{#}' -lt 3 < <(yes)
}

@test "the block of an executor that is lost goes to another" {
    start_switch
    start_executor 1 --node doomed
    doomed=$pid
    seq 500000 >data
    background falcon-submit -k --pipe --block 2M --shell '[ $FALCON_NODE = heir ] && exec cat; head -n5; touch begun; sleep 60' <data >out 2>said
    submitter=$pid
    eventually test -e begun
    background falcon-exec --slots 1 --node heir
    kill -KILL "$doomed"
    finish "$submitter"
    same "$status" 0
    has "$(cat said)" 'lost its executor on doomed'
    cmp out data
}

@test "a job that ends while its blocks are on the way starts no task with a part of one, and frees the slots" {
    start_switch
    start_executor 2
    seq 2000000 >data
    fails 1 halted falcon-submit --pipe -N 1000000 --halt now,fail=1 --shell '[ {#} = 2 ] && n=$(wc -l) && echo $n >count; false' <data
    [ ! -s count ] || same "$(cat count)" 1000000
    same "$(falcon-submit --count 2 --shell "$AWAIT"' touch {#}; await 1 && await 2 && echo both' | xargs)" 'both both'
}

@test "a connection that is reset within a block loses and repeats nothing" {
    make_cluster 10.0.0.1
    filter 'add rule ip test out meta l4proto tcp meta length > 1000 numgen inc mod 100000 { 20, 90 } counter reject with tcp reset'
    seq 1500000 >data
    on "$head" falcon-submit -k --json --pipe cat <data >results
    jq -j .stdout results | cmp - data
    same "$(jq -c '[.node, .attempts]' results | sort -u)" '["remote",1]'
    has "$(on "$head" nft list ruleset)" 'counter packets 2 '
}

@test "the log has each block's hash, and --resume skips only blocks that are the same" {
    seq 6 >data
    fails 1 'task 2 failed' falcon-submit -k --pipe -N 2 --joblog log grep '[126]' <data
    has "$(grep '^1' log)" "# stdin: 4 bytes with hash $(seq 2 | b2sum -l 128 | cut -d' ' -f1)"
    fails 2 'another block or command for task 3, which starts at byte 8' falcon-submit --pipe -N 2 --joblog log --resume-failed grep '[126]' < <(seq 5 && echo 7)
    fails 2 'the input has changed' falcon-submit --pipe -N 3 --joblog log --resume grep '[126]' <data
    fails 2 'the input has changed' falcon-submit --pipe -N 2 --joblog log --resume grep '[126]' < <(seq 4)
    sed -i '/^3/d' log
    fails 1 'had failed' falcon-submit --pipe -N 2 --joblog log --resume grep '[126]' < <(seq 6 && echo 12)
    same "$(printed | sort -n | xargs)" '6 12'
}

@test "a detached job keeps its input, and --continue runs the blocks that are left" {
    seq 2000000 >data
    job=$(falcon-submit --detach -k --pipe -N 700000 --shell 'echo {#} >>starts; [ {#} != 2 ] || [ -e mended ] && cat' <data)
    fails 1 'task 2 failed' falcon-submit --wait "$job"
    same "$(of_job "$job" .total) $(falcon-submit --status "$job" --per-task --json | jq .seq | xargs)" '3 1 2 3'
    touch mended
    falcon-submit --continue "$job" --resume-failed
    falcon-submit --wait "$job" | cmp - data
    same "$(sort starts | xargs)" '1 2 2 3'
}

@test "blocks beyond the budget of memory wait in TMPDIR" {
    seq 4000000 >data
    same "$(falcon-submit -k --pipe --block 1G cksum <data)" "$(cksum <data)"
    TMPDIR=$PWD/missing fails 3 "cannot keep data in $PWD/missing" falcon-submit --pipe --block 1G cksum <data
}
