#!/usr/bin/env bats
# --pipe: blocks reach other executors whole, and survive retries, faults and resuming.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash
# shellcheck disable=SC2094 # cmp only reads

load ../support/common
load ../support/hosts
load ../support/jobs

@test "executors get blocks of any size unchanged, and a retry gets the same block" {
    start_switch
    start_executor 2
    start_executor 1
    { seq 3000 && head -c 18000000 /dev/urandom; } >data
    falcon-submit -k --pipe cat <data | cmp - data
    falcon-submit -k --pipe --block 17M cat <data | cmp - data
    seq 9000 | falcon-submit -k --pipe --block 4100 cat | cmp - <(seq 9000)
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

# Lets only the start of a block reach the node, and runs a job until it has got that far.
submit_until_stalled() {
    filter 'flush ruleset'
    filter 'add rule ip test out meta l4proto tcp meta length > 1000 quota over 200 kbytes counter drop'
    background nsenter --target "$head" --net falcon-submit --pipe --block 9M "$@" <data
    has_dropped() { on "$head" nft list ruleset | grep -q 'counter packets [1-9]'; }
    eventually has_dropped
}

@test "a task waits for the rest of its block outside its timeout, and never starts if the job ends first" {
    make_cluster 10.0.0.1
    seq 500000 >data
    submit_until_stalled touch ran
    kill "$pid"
    finish "$pid"
    submit_until_stalled --timeout 1 cksum >out
    sleep 1.1
    filter 'flush ruleset'
    finish "$pid"
    same "$status $(cat out)" "0 $(cksum <data)"
    on "$head" falcon-submit --count 4 --shell "$AWAIT"' touch {#}; await 1 && await 2 && await 3 && await 4'
    [ ! -e ran ]
}

@test "a block that an executor cannot store fails its task, with the cause" {
    start_switch
    start_executor_by 2 prlimit --fsize=1000000 falcon-exec --slots 2
    seq 700000 >data
    fails 1 "cannot store the task's stdin: File too large" falcon-submit --pipe --block 2M wc -l <data
    same "$(printed)" "$(falcon-submit --local -k --pipe --block 2M wc -l <data | tail -n1)"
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
