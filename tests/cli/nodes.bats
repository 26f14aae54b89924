#!/usr/bin/env bats
# What a task gets from its node, and what happens when the node is to blame for a failure.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

PLUGIN=$BUILD/tests/cli/plugin.so

# shut_down SIGNAL SCRIPT WHOM...: the first attempt runs SCRIPT, and is signalled with its executor.
shut_down() {
    rm -rf once task.pid
    start_executor 1 --node doomed
    local executor=$pid guard target
    guard=$(pgrep -P "$executor" falcon-guard)
    background falcon-submit --json --shell 'mkdir once 2>/dev/null || exit 0; '"$2" >out 2>said
    local submitter=$pid
    eventually test -s task.pid
    for target in "${@:3}"; do
        case $target in
        task) kill "-$1" "$(cat task.pid)" ;;
        executor) kill "-$1" "$executor" ;;
        guard) kill "-$1" "$guard" ;;
        *) sleep "$target" ;;
        esac
    done
    finish "$executor"
    background falcon-exec --slots 1 --node heir
    local heir=$pid
    finish "$submitter"
    outcome="$status $(jq -c '[.node, .attempts]' out)"
    kill "$heir"
    finish "$heir"
}

@test "variables of the node and its allocation are the executor's, unless --env gives them" {
    start_switch
    mkdir tmp
    CUDA_VISIBLE_DEVICES=3 SLURM_JOB_ID=77 TMPDIR=$PWD/tmp HOSTNAME=n1 start_executor 1
    export CUDA_VISIBLE_DEVICES=0,1 ROCR_VISIBLE_DEVICES=0 SLURM_JOB_ID=5 SLURM_PROCID=9 PBS_JOBID=4 SLURM_CONF=/c
    show='echo $CUDA_VISIBLE_DEVICES ${ROCR_VISIBLE_DEVICES-none} $SLURM_JOB_ID ${SLURM_PROCID-none} ${PBS_JOBID-none} $SLURM_CONF'
    same "$(falcon-submit sh -c "$show \$TMPDIR")" "3 none 77 none none /c $PWD/tmp"
    same "$(falcon-submit --env CUDA_VISIBLE_DEVICES --env SLURM_JOB_ID=1 sh -c "$show")" '0,1 none 1 none none /c'
    same "$(falcon-submit --tasks - <<<'{"argv": ["printenv", "SLURM_JOB_ID"], "env": {"SLURM_JOB_ID": "2"}}')" 2
    same "$(falcon-submit --local sh -c "$show")" '0,1 0 5 9 4 /c'
    same "$(falcon-submit -- env -0 | cut -z -d= -f1 | sort -z | uniq -zd | tr "\0" " ")" ''
}

@test "a task is told its job, number, attempt, node and slot, also within another task" {
    start_switch
    start_executor 3 --node here
    export FALCON_TASK=99 FALCON_NODE=outer FALCON_JOB=outer
    job=$(falcon-submit --detach -k --retries 1 --count 3 --shell "$AWAIT"'
        [ "$FALCON_ATTEMPT" = 2 ] || exit 1
        echo $FALCON_SLOT >>slots; touch up$FALCON_TASK; await up1; await up2; await up3
        echo $FALCON_JOB $FALCON_TASK $FALCON_ATTEMPT $FALCON_NODE $FALCON_CPUS')
    same "$(falcon-submit --wait "$job")" "$(lines "$job 1 2 here 1" "$job 2 2 here 1" "$job 3 2 here 1")"
    same "$(sort slots | xargs)" '1 2 3'
    same "$(for _ in 1 2; do falcon-submit --count 2 printenv FALCON_JOB; done | sort | uniq -c | awk '{ print $1 }' | xargs)" '2 2'
}

@test "each task finds an empty scratch folder of its own, which is gone afterwards" {
    mkdir tmp kept
    touch kept/file
    start_switch
    TMPDIR=$PWD/tmp start_executor 2
    cat >task <<'END'
ls -A "$FALCON_SCRATCH" || exit
case $(($1 % 6)) in
1) touch "$FALCON_SCRATCH/file" ;;
2) mkdir -p "$FALCON_SCRATCH/a/b" && ln -s "$PWD/kept" "$FALCON_SCRATCH/a/link" && chmod 0 "$FALCON_SCRATCH/a" ;;
3) rmdir "$FALCON_SCRATCH" ;;
4) rmdir "$FALCON_SCRATCH" && ln -s "$PWD/kept" "$FALCON_SCRATCH" ;;
esac
END
    same "$(falcon-submit --array 1-60 sh task {} 2>&1 && echo ok)" ok
    same "$(ls -A tmp) $(ls kept)" ' file'
    same "$(TMPDIR=$PWD/tmp falcon-submit --local --array 1-60 sh task {} 2>&1 && echo ok)" ok
    same "$(ls -A tmp) $(ls kept)" ' file'
}

@test "a scratch folder is in /tmp if none can be made in TMPDIR, and goes however deep it is" {
    start_switch
    TMPDIR=/proc start_executor 1
    scratch=$(falcon-submit bash -c 'cd "$FALCON_SCRATCH" && pwd && for _ in {1..40}; do name=$(printf %0200d 0); mkdir $name && cd $name || exit; done')
    has "$scratch" /tmp/falcon-scratch-
    [ ! -e "$scratch" ]
}

@test "a scratch folder goes when its task times out, and when its executor is killed" {
    mkdir tmp
    start_switch
    TMPDIR=$PWD/tmp start_executor 1
    executor=$pid
    fails 1 'timed out' falcon-submit --timeout 0.3 --shell 'touch $FALCON_SCRATCH/x; sleep 60'
    same "$(ls -A tmp)" ''
    background falcon-submit --shell 'touch $FALCON_SCRATCH/x used; sleep 60' 2>/dev/null
    eventually test -e used
    kill -KILL "$executor"
    eventually rmdir tmp
}

@test "a node that lacks a function costs no retry, and is rested and named once" {
    start_switch
    start_executor 2 --plugin "$PLUGIN" --node good
    start_executor 8 --node bare
    falcon-submit --json --at-most-once --array 1-600 --function note >out 2>said
    same "$(jq -r '"\(.node) \(.exit)"' out | uniq -c | xargs) $(wc -l <calls)" '600 good 0 600'
    [ "$(jq -s 'map(select(.attempts > 1)) | length' out)" -le 40 ]
    same "$(wc -l <said)" 1
    has "$(cat said)" "the node bare is rested, as it could not start"
    has "$(cat said)" "there is no function 'note' here"
}

@test "a task that one node cannot start waits for another that is busy with some other job" {
    start_switch
    start_executor 1 --plugin "$PLUGIN" --node good
    background falcon-submit --shell "$AWAIT"' touch busy; await free'
    eventually test -e busy
    start_executor 1 --node bare
    background falcon-submit --json --function echo:hi >out 2>said
    eventually grep -q "waiting for another executor, as the node bare could not start a task: .*no function 'echo'" said
    sleep 2
    [ ! -s out ]
    same "$(falcon-submit --json true | jq -r .node)" bare
    touch free
    finish "$pid"
    same "$status $(jq -c '[.node, .attempts, .stdout]' out)" '0 ["good",2,"hi\n"]'
}

@test "a task that no node can start fails with the cause, and holds up no other" {
    start_switch
    start_executor 1 --node bare
    fails 1 'task 1 failed on bare (could not start, exit 126)' falcon-submit --joblog log --tasks - <<<'{"argv":["true"],"cwd":"/no/such"}'
    same "$(grep -c 'cannot enter the directory /no/such' "$BATS_TEST_TMPDIR/stderr")" 1
    same "$(tail -n1 log | cut -f2,7)" $'bare\t126'
    for node in 2 3 4 5; do start_executor 1 --node "n$node"; done
    fails 1 '' timeout 60 falcon-submit --json --count 100 no-such-command
    same "$(printed | jq -j '"\(.exit) \(.stderr)"' | sort | uniq -c | xargs)" '100 127 falcon-exec: no-such-command: command not found'
    same "$(grep -c rested "$BATS_TEST_TMPDIR/stderr")" 0
    jq -nc 'range(60) | {argv: [if . % 20 < 10 then "no-such-command" else "true" end]}' >tasks
    fails 1 '' timeout 60 falcon-submit --json --tasks tasks
    same "$(printed | jq -r '"\(.argv[0]) \(.exit)"' | sort | uniq -c | xargs)" '30 no-such-command 127 30 true 0'
}

@test "a mistyped command fails soon, though a few executors are too busy to try it" {
    start_switch
    start_executor 1 --node busy
    background falcon-submit --shell 'touch up; exec sleep 100'
    eventually test -e up
    for node in 1 2 3; do start_executor 1 --node "n$node"; done
    fails 1 '' timeout 20 falcon-submit --json --count 30 no-such-command
    same "$(printed | jq .exit | uniq -c | xargs)" '30 127'
    touch not-executable
    fails 1 '' timeout 20 falcon-submit --json --count 30 ./not-executable
    same "$(printed | jq .exit | uniq -c | xargs)" '30 126'
}

@test "several executors on one bad node do not outvote a good node that is busy" {
    start_switch
    start_executor 1 --plugin "$PLUGIN" --node good
    background falcon-submit --shell 'touch up; sleep 4'
    eventually test -e up
    for _ in 1 2 3; do start_executor 1 --node bare; done
    same "$(falcon-submit -k --array 1-20 --function echo 2>/dev/null)" "$(seq 20)"
}

@test "a few bad inputs do not make a job wait for a busy node, and many only within --queue-timeout" {
    start_switch
    start_executor 1 --node busy
    background falcon-submit --shell 'touch up; exec sleep 100'
    eventually test -e up
    start_executor 2 --node free
    fails 1 '' timeout 30 falcon-submit -j 2 --retries 3 --array 1-30 --shell '[ {} -gt 2 ] && echo ok'
    same "$(printed | wc -l)" 28
    fails 1 'waiting up to 2 s' falcon-submit --queue-timeout 4 --array 1-30 --shell '[ {} -gt 12 ] && echo ok'
    same "$(printed | wc -l)" 18
}

@test "a job whose first tasks all fail on the one free node waits for another" {
    start_switch
    start_executor 2 --node good
    background falcon-submit --count 2 --shell "$AWAIT"' echo >>up; await free'
    eventually has_lines up 2
    start_executor 2 --node broken
    background falcon-submit --json --retries 1 --count 100 --shell '[ $FALCON_NODE != broken ]' >out 2>said
    eventually grep -q 'for another executor, as all .* tasks so far have failed on the node broken' said
    touch free
    finish "$pid"
    [ "$(jq -r 'select(.exit == 0).node' out | grep -c good)" -ge 94 ]
}

@test "a small job saves its last retries for a busy node, if all else has failed on the free one" {
    start_switch
    start_executor 1 --node good
    background falcon-submit --shell "$AWAIT"' touch up; await free'
    eventually test -e up
    start_executor 2 --node broken
    background falcon-submit --json --retries 2 --count 5 --shell '[ $FALCON_NODE != broken ]' >out 2>said
    eventually grep -q 'for another executor, as all 5 tasks so far have failed on the node broken' said
    touch free
    finish "$pid"
    same "$status $(jq -r .node out | uniq -c | xargs)" '0 5 good'
}

@test "a node on which every task fails is rested, and retries go elsewhere" {
    start_switch
    start_executor 2 --node good1
    start_executor 2 --node good2
    start_executor 2 --node broken
    falcon-submit --json --retries 1 --count 80 --shell '[ $FALCON_NODE != broken ] && sleep 0.1' >out 2>said
    same "$(jq .exit out | uniq -c | xargs)" '80 0'
    has "$(cat said)" 'the node broken is rested'
    fails 1 'the node broken is rested' falcon-submit --json --count 80 --shell '[ $FALCON_NODE != broken ] && sleep 0.1'
    [ "$(printed | jq -r .node | grep -c broken)" -le 12 ]
}

@test "no node is blamed for tasks that fail everywhere, or by chance" {
    start_switch
    for node in a b c; do start_executor 2 --node "$node"; done
    fails 1 '' falcon-submit --json --count 600 false
    same "$(grep -c rested "$BATS_TEST_TMPDIR/stderr") $(printed | jq -r .node | sort -u | xargs)" '0 a b c'
    # On a busy machine, one node may report a job's first three failures before the others report
    # any, and so look broken. That happens in one job of twenty, so there are three tries.
    for _ in 1 2 3; do
        fails 1 '' falcon-submit --json --array 1-600 --shell '[ $(({} % 3)) != 0 ]'
        grep -q rested "$BATS_TEST_TMPDIR/stderr" || break
    done
    same "$(grep -c rested "$BATS_TEST_TMPDIR/stderr")" 0
}

@test "a retry prefers another node, and takes the same if there is no other" {
    start_switch
    start_executor 4 --node a
    flaky='echo $FALCON_NODE >>tried{}; [ $FALCON_ATTEMPT = 2 ]'
    falcon-submit --retries 1 --shell "$flaky" ::: 0
    same "$(xargs <tried0)" 'a a'
    start_executor 1 --node b
    for task in $(seq 6); do falcon-submit --retries 1 --shell "$flaky" ::: "$task"; done
    same "$(for task in $(seq 6); do sort "tried$task" | xargs; done | uniq)" 'a b'
}

@test "a signal that hits a task and its executor costs no retry, whichever it reaches first" {
    start_switch
    plain='echo $$ >task.pid; exec sleep 60'
    for order in 'task executor' 'executor task' 'executor 1 task' 'task 0.05 executor'; do
        # shellcheck disable=SC2086 # a list of words
        shut_down TERM "$plain" $order
        same "$order: $outcome" "$order: 0 [\"heir\",2]"
    done
    shut_down HUP "$plain" task executor
    same "$outcome" '0 ["heir",2]'
    shut_down TERM 'trap "sleep 1; exit 1" TERM; echo $$ >task.pid; while :; do sleep 0.1; done' guard task executor
    same "$outcome" '0 ["heir",2]'
}

@test "a task that is killed alone, or fails by itself on a draining executor, has failed" {
    start_switch
    shut_down TERM 'echo $$ >task.pid; exec sleep 60' task 1.5 executor
    same "$outcome" '1 ["doomed",1]'
    shut_down TERM 'echo $$ >task.pid; sleep 2; exit 3' executor
    same "$outcome" '1 ["doomed",1]'
}

@test "tasks wait for a free process, and do not fail for want of one" {
    [ "$(id -u)" = 0 ] || skip 'becoming another user takes root'
    [ -z "$(pgrep -u 54321)" ] || skip 'the user 54321 has processes'
    start_switch
    home=$(mktemp -d /tmp/falcon-test-XXXXXX)
    cp -p "$FALCON_DIR/key" "$BUILD/bin/falcon-exec" "$home"
    chown -R 54321 "$home"
    FALCON_DIR=$home background prlimit --nproc=5 setpriv --reuid 54321 --clear-groups --regid 54321 "$home/falcon-exec" --switch "$address" --slots 12
    eventually counter_reaches waiting_slots 12
    rm -r "$home"
    same "$(cd / && falcon-submit --json --count 24 /bin/sleep 0.2 | jq -c '[.exit, .attempts]' | uniq -c | xargs)" '24 [0,1]'
}
