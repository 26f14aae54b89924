#!/usr/bin/env bats
# --status, --per-task, --wait --json and the advice of --summary.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

COUNTS='[.total, .finished, .running, .waiting]'

of_tasks() {
    falcon-submit --status "$1" --per-task --json | jq -c "$2" | paste -sd' '
}

@test "--status counts what runs where, and the tasks that have not been read" {
    start_switch
    job=$(seq 100000 | falcon-submit --detach --shell "$AWAIT [ {} -le 4 ] || await go")
    same "$(of_job "$job" "$COUNTS")" '[100000,0,0,100000]'
    eventually job_has "$job" '.reason | test("executor")' true
    background falcon-exec --slots 2 --node left
    background falcon-exec --slots 1 --node right
    eventually job_has "$job" "[$COUNTS, .nodes.left, .nodes.right]" '[[100000,4,3,99993],2,1]'
    same "$(falcon-submit --list --json | jq -c '[.total, .finished]')" '[100000,4]'
    has "$(falcon-submit --status "$job")" 'on right'
    same "$(falcon-submit --status "$job" --per-task | awk '{ print $3 }' | sort | uniq -c | xargs)" '3 running 1 state 4 succeeded 99993 waiting'
    same "$(falcon-submit --status "$job" --per-task | awk 'NR > 1 && $1 != NR - 1 { exit } END { print NR }')" 100001
}

@test "the total is exact for every kind of input" {
    first=$(falcon-submit --detach --shell "$AWAIT await go")
    printf 'a\0b\nc\0d' | gzip >values.gz
    lines '[{"shell":' '"true"}, {"shell": "true"},' '' '{"shell": "true"}]' >tasks
    total() { of_job "$(falcon-submit --detach --after "$first" "$@")" .total; }
    same "$(total -0 -a values.gz --array 1-10:3 echo ::: x y)" 24
    same "$(total --tasks tasks)" 3
    same "$(total --count 7 true) $(total true) $(total --worker cat <tasks)" '7 1 4'
    same "$(total --array 1-9000000000 --array 1-9000000000 echo)" "$(jq -n 9223372036854775807)"
}

@test "a job that waits for other jobs says so, and counts its input once that exists" {
    first=$(falcon-submit --detach --shell "$AWAIT await go; seq 5 >values")
    job=$(falcon-submit --detach --after "$first" -j1 -a values --shell "$AWAIT await end #")
    same "$(of_job "$job" "[.state, $COUNTS, .reason]")" '["waiting",[null,0,0,null],"job 1 has not ended (--after)"]'
    fails 2 'values' falcon-submit --status "$job" --per-task
    touch go
    eventually job_has "$job" "$COUNTS" '[5,0,1,4]'
    has "$(of_job "$job" .reason)" '-j'
}

@test "a job that waits for the host's cores says so" {
    hog=$(falcon-submit --detach --count "$(nproc)" --shell "$AWAIT await go")
    eventually job_has "$hog" .running "$(nproc)"
    same "$(of_job "$hog" .reason)" '""'
    job=$(falcon-submit --detach echo ::: a b)
    eventually job_has "$job" "[$COUNTS, (.reason | test(\"cores\"))]" '[[2,0,0,2],true]'
}

@test "a job that is alone never says that it waits for cores" {
    for _ in $(seq 10); do
        job=$(falcon-submit --detach echo ::: a b)
        same "$(of_job "$job" '.reason | test("cores")')" false
        falcon-submit --wait "$job" >/dev/null
    done
}

@test "a graph shows its blocked tasks before it has started" {
    hog=$(falcon-submit --detach --count "$(nproc)" --shell "$AWAIT await go")
    eventually job_has "$hog" .running "$(nproc)"
    lines '{"shell": "true", "after": "a"}' '{"shell": "true", "id": "a"}' >tasks
    job=$(falcon-submit --detach --tasks tasks)
    same "$(of_job "$job" '[.waiting, .blocked]')" '[2,1]'
    later=$(falcon-submit --detach --after "$hog" --tasks tasks)
    for each in "$job" "$later"; do
        same "$(of_tasks "$each" '.reason | test("comes after .a")')" 'true false'
    done
}

@test "a task that is not queued yet is not given the demands of another" {
    start_switch
    start_executor 1
    jq -nc --arg shell "$AWAIT await go" '{$shell, gpus: 3}, {$shell}, {$shell}' >tasks
    job=$(falcon-submit --detach -j1 --tasks tasks)
    eventually job_has "$job" "[$COUNTS, .reason]" '[[3,0,1,2],"no executor has 3 GPUs"]'
    same "$(of_tasks "$job" '.reason // "" | test("GPUs")')" 'true false false'
}

@test "each task that waits has its own reason" {
    start_switch
    start_executor 1
    jq -nc --arg shell "$AWAIT await go" '{$shell}, {$shell}, {$shell, gpus: 3}' >tasks
    job=$(falcon-submit --detach --tasks tasks)
    eventually job_has "$job" "[$COUNTS, (.reason | test(\"^no executor has 3 GPUs\"))]" '[[3,0,1,2],true]'
    same "$(of_tasks "$job" '.reason // "" | test("GPUs")')" 'false false true'
    has "$(of_tasks "$job" .reason)" busy
}

@test "the tasks of a suspended, killed or cancelled submitter do not show as running" {
    job=$(falcon-submit --detach -j1 --shell ::: true "$NOTE_RUNNER $AWAIT await go" true)
    eventually test -e runner
    eventually job_has "$job" "$COUNTS" '[3,1,1,1]'
    kill -STOP "$(cat runner)"
    status=0
    eventually job_has "$job" "[$COUNTS, .suspended, .nodes]" '[[3,1,0,2],true,{}]' || status=$?
    kill -CONT "$(cat runner)"
    same "$status" 0
    eventually job_has "$job" "[$COUNTS, .suspended]" '[[3,1,1,1],null]'
    kill -KILL "$(cat runner)"
    eventually job_has "$job" .state '"interrupted"'
    same "$(of_job "$job" "$COUNTS") $(of_tasks "$job" .state)" '[3,1,0,2] "succeeded" "waiting" "waiting"'
    has "$(of_job "$job" .reason)" "--continue $job"
    falcon-submit --continue "$job"
    eventually job_has "$job" "$COUNTS" '[3,1,1,1]'
    falcon-submit --cancel "$job"
    same "$(of_job "$job" "$COUNTS")" '[3,1,0,2]'
    has "$(of_job "$job" .reason)" cancelled
}

@test "the status file is replaced only after a change, and at a bounded rate" {
    needs_strace
    background traced -e trace=/rename falcon-submit --detach -j1 --array 1-300 --shell "$AWAIT [ {} -lt 300 ] || await go"
    eventually job_has 1 "$COUNTS" '[300,299,1,0]'
    writes=$(grep -c status.json trace)
    [ "$writes" -le $((20 + 5 * ($(date +%s) + 1 - $(of_job 1 .submitted_s)))) ]
    sleep 2.5
    writes=$(grep -c status.json trace)
    sleep 1.5
    same "$(grep -c status.json trace) $(of_job 1 .running)" "$writes 1"
    touch go
    finish "$pid"
}

@test "the time left follows from the tasks that have finished" {
    job=$(falcon-submit --detach -j1 --array 1-101 --shell "$AWAIT await go{}; sleep 0.3")
    same "$(of_job "$job" .time_left_s)" null
    touch go1
    eventually job_has "$job" "$COUNTS" '[101,1,1,99]'
    run_s=$(of_tasks "$job" 'select(.seq == 1).run_s')
    eventually job_has "$job" ".time_left_s | . >= 99 * $run_s and . <= 100 * $run_s + 1" true
    has "$(falcon-submit --status "$job")" 'time_left    about '
}

@test "--per-task shows each state, with the predecessors that a task still waits for" {
    jq -nc --arg await "$AWAIT" '{id: "last", after: ["good", "slow"], shell: "true", cpus: 1}, {id: "good", shell: "true"},
        {id: "bad", shell: "exit 7"}, {id: 4, after: ["bad"], shell: "true"}, {id: "slow", shell: "\($await) await go"}' >tasks
    job=$(falcon-submit --detach --tasks tasks)
    eventually job_has "$job" "[$COUNTS, .failed, .blocked]" '[[5,3,1,1],2,1]'
    same "$(of_job "$job" .reason)" '"1 task waits for its predecessors"'
    same "$(of_tasks "$job" '[.id, .state]')" '["last","waiting"] ["good","succeeded"] ["bad","failed"] [4,"skipped"] ["slow","running"]'
    same "$(of_tasks "$job" 'select(.seq < 4).reason')" "\"it comes after 'slow'\" null \"exit 7\""
    has "$(of_tasks "$job" 'select(.seq == 4).reason')" bad
    same "$(of_tasks "$job" '[.cpus, .node != null, .start_s > 0, .max_rss_bytes > 0] | select(.[0] or .[2])')" \
        '[1,false,false,false] [null,true,true,true] [null,true,true,true] [null,true,true,false]'
    same "$(falcon-submit --status "$job" --per-task | sed -n 2p | tr -s ' ')" " 1 last waiting - - - - - it comes after 'slow' true"
}

@test "tasks that the log lists are shown as skipped, and are not part of the total" {
    jq -nc --arg await "$AWAIT" '(1, 2, 3) | {id: ., shell: "\($await) [ \(.) != 2 ] || ls again && await go"}' >graph
    jq -c '{shell}' graph >plain
    for tasks in graph plain; do
        rm -f again && touch go
        run -1 falcon-submit --joblog log --tasks $tasks
        rm go && touch again
        job=$(falcon-submit --detach --joblog log --resume-failed --tasks $tasks)
        eventually job_has "$job" "[$COUNTS, .skipped]" '[[1,0,1,0],2]'
        same "$(of_tasks "$job" .state)" '"skipped" "running" "skipped"'
        touch go
        falcon-submit --wait "$job"
        same "$(of_job "$job" "$COUNTS") $(of_tasks "$job" .state)" '[1,1,0,0] "skipped" "succeeded" "skipped"'
    done
}

@test "--per-task needs neither the job's directory nor its variables, and keeps any bytes" {
    mkdir gone && cd gone
    printf 'a\tb\n\xff\n' >values
    job=$(NAME=x falcon-submit --detach -j1 --env NAME -a values --shell "$AWAIT await go #")
    cd .. && rm -r gone
    same "$(falcon-submit --status "$job" --per-task --json 2>&1 | jq -c 'has("argv")' | xargs)" 'true false'
    same "$(falcon-submit --status "$job" --per-task | wc -l)" 3
}

@test "a job whose id is printed stays, though its directory goes just then" {
    mkfifo id && exec {reader}<>id
    dd if=/dev/zero of=id bs=4k count=1024 oflag=nonblock 2>/dev/null || true # the id has to wait
    mkdir gone && cd gone
    falcon-submit --detach true >../id 3>&- &
    cd ..
    eventually job_has 1 .total 1
    rmdir gone
    read -ru "$reader" job
    wait $!
    same "$job" 1
    run -1 falcon-submit --wait "$job"
    has "$output" 'gone'
}

@test "jobs that version 0.1.0 stored show, and so does one whose status file is damaged" {
    mkdir -p "$FALCON_DIR/jobs"
    cp -r "$ROOT/tests/cli/stored/job-1" "$FALCON_DIR/jobs/1"
    cp -r "$ROOT/tests/cli/stored/job-1-interrupted" "$FALCON_DIR/jobs/2"
    for content in '' '{"total": 4' '{"total": -1, "running": [7, {"seq": "x"}], "reason": 1}'; do
        same "$(falcon-submit --list --json | jq -c "$COUNTS" | xargs)" '[2,2,0,0] [null,2,0,null]'
        printf %s "$content" | tee "$FALCON_DIR"/jobs/{1,2}/status.json >/dev/null
    done
    same "$(of_job 2 "$COUNTS") $(of_tasks 1 .state)" '[2,2,0,0] "succeeded" "failed"'
    fails 1 'task 2 failed' falcon-submit --wait 1 --json
    same "$(printed | jq -c '[.exit, .stdout]' | paste -sd' ')" '[0,"out\n"] [3,"out\n"]'
    rm "$FALCON_DIR/jobs/2/status.json"
    fails 2 values falcon-submit --status 2 --per-task --json
    same "$(printed | jq .seq | xargs)" '1 2'
}

@test "--wait --json prints what --json would have, however the job was started" {
    script='echo out{}; printf "\377" >&2; exit {}'
    stable() { jq -c 'del(.wait_s, .run_s, .start_s, .cpu_s, .max_rss_bytes, .job)'; }
    fails 1 'task 2' falcon-submit -k --json --cpus 1 --shell "$script" ::: 0 3
    printed | stable >expected
    for form in --tag --json '--summary --json'; do
        # shellcheck disable=SC2086 # it may be two options
        job=$(falcon-submit --detach -k $form --cpus 1 --shell "$script" ::: 0 3)
        fails 1 'task 2' falcon-submit --wait "$job" --json
        printed | stable | diff - expected
    done
    fails 1 'task 2' falcon-submit --wait "$job" --tag
    same "$(printed)" $'0\tout0\n3\tout3'
}

@test "an option that a job's action does not take is refused" {
    fails 2 'needs --status JOB' falcon-submit --per-task true
    fails 2 'this one takes --json' falcon-submit --list --per-task
    fails 2 'takes --json or --tag' falcon-submit --follow 1 --json --tag
    fails 2 'takes --json and --per-task' falcon-submit --status 1 --tag
    fails 2 'take no command' falcon-submit --cancel 1 --json
    fails 2 'there is no job' falcon-submit --follow 1
}

@test "resources that a job could not have are refused" {
    fails 2 'cannot be given --gpus' falcon-submit --function noop --gpus 1
    start_switch
    fails 2 'is for a local job' falcon-submit --local-resource licence=1 true
    falcon-submit --local --local-resource licence=1 --resource licence=1 true
}

@test "--summary names requests that were far too large or too small, and no others" {
    same "$(falcon-submit --summary --memory 64M --cpus 1 --time-request 10s --count 3 true 2>&1 | wc -l)" 1
    fails 0 'memory was too large: 2 tasks asked for 512 MiB' falcon-submit --summary --memory 512M --count 2 true
    falcon-submit --summary --json --time-request 10ms --shell 'x=$(head -c 30000000 /dev/zero | tr "\0" x); sleep 0.6' >summary
    same "$(jq -c '[.cpu_s > 0, .max_rss_bytes > 30e6, (.advice[] | .resource, .verdict, .requested_s, .suggested_s > .used_s)]' summary)" \
        '[true,true,"time","too small",0.01,true]'
    read -ra option < <(jq -r '.advice[0].option' summary)
    falcon-submit "${option[@]}" true
}

@test "the summary of a continued job covers its earlier runs" {
    job=$(falcon-submit --detach -j1 --summary --json --time-request 1h --shell ::: true "$NOTE_RUNNER $AWAIT await go")
    eventually test -e runner
    falcon-submit --cancel "$job"
    touch go
    falcon-submit --continue "$job"
    same "$(falcon-submit --wait "$job" | jq -c '.advice[] | [.verdict, .tasks]')" '["too large",2]'
}
