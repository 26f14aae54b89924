#!/usr/bin/env bats
# Detached jobs.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

@test "--detach prints an id at once, and --wait replays the output and the status" {
    job=$(seq 3 | falcon-submit --detach -k -j3 --tag --shell "$AWAIT"' await go; sleep 0.$((3 - {})); echo out; echo err >&2; [ {} != 2 ]')
    eventually job_has "$job" .state '"running"'
    touch go
    for _ in 1 2; do
        fails 1 'task 2 failed' falcon-submit --wait "$job"
        same "$(printed)" "$(printf '%s\tout\n' 1 2 3)"
        same "$(grep -c $'^.\terr$' "$BATS_TEST_TMPDIR/stderr")" 3
    done
    same "$(of_job "$job" '[.state, .exit, .finished, .failed]')" '["failed",1,3,1]'
    has "$(falcon-submit --list | xargs -d '\n')" "$job  failed         3       1"
}

@test "a detached job keeps its form of output, every byte, and its own log" {
    job=$(falcon-submit --detach --json --joblog log printf '%s\377\0' ::: $'\xfe')
    same "$(falcon-submit --wait "$job" | jq -c '[.argv_base64[2], .stdout_base64]') $(wc -l <log)" '["/g==","/v8A"] 2'
    job=$(falcon-submit --detach --summary --json echo ::: a b)
    same "$(falcon-submit --wait "$job" | jq .tasks)" 2
    job=$(falcon-submit --detach seq 5000000)
    same "$(falcon-submit --wait "$job" | cksum)" "$(seq 5000000 | cksum)"
    same "$(falcon-submit --wait "$job" | head -n1)" 1
}

@test "what is wrong at the start is said at once, and leaves no job" {
    fails 2 'missing: cannot open' falcon-submit --detach -a missing echo
    fails 2 "there is no job '7'" falcon-submit --detach --after 7 true
    fails 2 "there is no job '../1'" falcon-submit --wait ../1
    fails 2 'take no command' falcon-submit --list echo
    fails 2 'take no command' falcon-submit --wait 1 -k
    fails 2 'could not read /dev/stdin again' falcon-submit --detach -a /dev/stdin echo <<<a
    fails 2 'could not read' falcon-submit --detach --tasks <(true)
    fails 3 'cannot write the job log' falcon-submit --detach --joblog no/log true
    fails 2 'only one of' falcon-submit --list --detach
    same "$(falcon-submit --list)$(ls "$FALCON_DIR/jobs")" last
    falcon-submit --detach --unique name sleep 60
    fails 3 'is still going' falcon-submit --detach --unique name true
}

@test "--cancel ends a job's tasks, and keeps what had finished" {
    job=$(falcon-submit --detach -j1 --shell ::: 'echo first' 'sleep 60 & echo $! >new; mv new sleeper; wait' 'touch third')
    eventually test -e sleeper
    falcon-submit --cancel "$job"
    is_gone "$(cat sleeper)"
    fails 1 "job $job was cancelled" falcon-submit --wait "$job"
    same "$(printed) $(of_job "$job" .state)" 'first "cancelled"'
    [ ! -e third ]
    fails 0 'had already ended' falcon-submit --cancel "$job"
}

@test "--after waits for success, and runs nothing after a failure" {
    first=$(falcon-submit --detach --shell "$AWAIT await go; echo 1 >>order")
    bad=$(falcon-submit --detach false)
    second=$(falcon-submit --detach --after "$first" --shell 'echo 2 >>order')
    dropped=$(falcon-submit --detach --after "$first" touch never)
    never=$(falcon-submit --detach --after "$first" --after "$bad" touch never)
    same "$(of_job "$second" .state)" '"waiting"'
    falcon-submit --cancel "$dropped"
    touch go
    falcon-submit --after "$second" --shell 'echo 3 >>order'
    fails 1 "job $bad has not succeeded (failed)" falcon-submit --wait "$never"
    same "$(xargs <order) $(echo never*) $(of_job "$dropped" .state)" '1 2 3 never* "cancelled"'
}

@test "a job whose runner is killed shows as interrupted, and continues where it was" {
    mkdir place && cd place
    job=$(seq 6 | WORD=kept falcon-submit --detach -k -j1 --joblog log --shell \
        "$NOTE_RUNNER $AWAIT"' echo {} >>ran; [ {} != 4 ] || await go; echo $WORD {}')
    eventually grep -qs 4 ran
    fails 3 "job $job is running" falcon-submit --continue "$job"
    kill -KILL "$(cat runner)"
    fails 3 "interrupted, with 3 tasks finished; --continue $job" falcon-submit --wait "$job"
    same "$(of_job "$job" .state)" '"interrupted"'
    # As after a power cut: the last record is there, and its end never reached the disk.
    truncate -s -6 "$FALCON_DIR/jobs/$job/journal" && truncate -s +200 "$FALCON_DIR/jobs/$job/journal"
    touch go && cd ..
    same "$(falcon-submit --continue "$job")" "$job"
    same "$(falcon-submit --wait "$job")" "$(seq -f 'kept %g' 6)"
    same "$(xargs <place/ran)" '1 2 3 4 3 4 5 6'
    same "$(sed 1d place/log | cut -f1 | uniq | xargs)" '1 2 3 4 5 6'
    fails 2 'has succeeded, and is over' falcon-submit --continue "$job"
}

@test "on a cluster too, a job keeps its name until its tasks are gone" {
    start_switch
    start_executor 2
    job=$(falcon-submit --detach --unique name --shell 'trap "" TERM; echo $$ >new; mv new deaf; sleep 60')
    eventually test -e deaf
    falcon-submit --cancel "$job"
    is_gone "$(cat deaf)"
}

@test "after a crash the journal decides, the log is mended, and totals are the whole job's" {
    falcon-submit --joblog log --shell ::: 'echo old'
    job=$(falcon-submit --detach -j1 --joblog log --resume --summary --halt now,fail=2 --shell ::: 'echo old' false 'echo kept' \
        'echo torn' "$NOTE_RUNNER $AWAIT await go; false" 'touch never')
    eventually test -e runner
    eventually grep -q torn log
    kill -KILL "$(cat runner)"
    eventually job_has "$job" .state '"interrupted"'
    truncate -s -8 "$FALCON_DIR/jobs/$job/journal" && truncate -s +8 "$FALCON_DIR/jobs/$job/journal"
    sed -i /kept/d log
    falcon-submit --cancel "$job"
    fails 1 'was cancelled' falcon-submit --wait "$job"
    touch go
    falcon-submit --continue "$job"
    fails 1 '4 tasks, 2 failed' falcon-submit --wait "$job"
    same "$(printed | xargs) $(cut -f1 log | xargs) $(echo never*)" 'kept torn Seq 1 2 4 3 4 5 never*'
}

@test "a job that has been waited for may be pruned" {
    slow=$(falcon-submit --detach --shell "$AWAIT await go")
    quick=$(falcon-submit --detach true)
    falcon-submit --wait "$quick"
    last=$(falcon-submit --detach --after "$slow" --after "$quick" echo ran)
    falcon-submit --prune 0
    touch go
    same "$(falcon-submit --wait "$last")" ran
}

@test "a damaged or newer job is named, and hides no other" {
    for _ in 1 2 3; do falcon-submit --wait "$(falcon-submit --detach echo precious)"; done
    sed -i s/precious/precioux/ "$FALCON_DIR/jobs/1/journal"
    fails 2 'the journal is damaged' falcon-submit --wait 1
    sed -i 1s/2/3/ "$FALCON_DIR/jobs/3/journal"
    fails 2 'the format is falcon-journal/3' falcon-submit --wait 3
    sed -i 's|job/2|job/3|' "$FALCON_DIR/jobs/2/job.json"
    fails 2 'the format is falcon-job/3' falcon-submit --list --json
    same "$(printed | jq .id | xargs)" '1 3'
}

@test "--prune removes only old jobs that have ended, and their ids are not used again" {
    falcon-submit --detach sleep 60
    falcon-submit --wait "$(falcon-submit --detach true)"
    falcon-submit --prune 1h
    same "$(falcon-submit --list --json | jq .id | xargs)" '1 2'
    falcon-submit --prune 0
    same "$(cd "$FALCON_DIR/jobs" && echo *)" '1 last'
    same "$(falcon-submit --detach true)" 3
}

@test "a job and a log that were stored in format 1 are still read whole" {
    mkdir -p "$FALCON_DIR/jobs" && cp -r "$ROOT/tests/cli/stored/job-1" "$FALCON_DIR/jobs/1" && cp "$ROOT/tests/cli/stored/joblog" .
    fails 1 'task 2 failed on node1 (exit 3)' falcon-submit --wait 1
    same "$(printed) $(of_job 1 '[.state, .finished, .failed]')" "$(printf '0\tout\n3\tout') [\"failed\",2,1]"
    fails 1 'skipped had failed' falcon-submit --joblog joblog --resume --shell 'echo out; exit {}' ::: 0 3
    # As if its runner had died at the very end.
    rm "$FALCON_DIR/jobs/1/end.json"
    printf 'FALCON_DIR=%s\0' "$FALCON_DIR" >>"$FALCON_DIR/jobs/1/environment"
    falcon-submit --continue 1
    fails 1 'task 2 failed on node1' falcon-submit --wait 1
}

@test "a job that has had a switch is not continued without one" {
    jobs=("$(falcon-submit --detach --json --shell "$AWAIT await go")")
    falcon-submit --cancel 1
    start_switch
    falcon-submit --continue 1
    jobs+=("$(falcon-submit --detach --json true)")
    for job in "${jobs[@]}"; do falcon-submit --cancel "$job"; done
    falcon-swctl stop
    touch go
    for job in "${jobs[@]}"; do
        fails 3 "job $job uses a switch, and none is known" falcon-submit --continue "$job"
        same "$(of_job "$job" '[.state, .finished]')" '["cancelled",0]'
    done
    start_switch
    start_executor 1 --node served
    for job in "${jobs[@]}"; do
        falcon-submit --continue "$job"
        same "$(falcon-submit --wait "$job" | jq -r .node)" served
    done
}
