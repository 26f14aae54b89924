#!/usr/bin/env bats
# Detached jobs that wait for a core or for each other, and jobs whose failures are run again.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

# Keeps this test and its jobs to two processors.
use_two_cores() {
    local cpus
    cpus=$(awk -F '[\t,]' '/^Cpus_allowed_list/ { for (i = 2; i <= NF; i++) { n = split($i, r, "-"); for (c = r[1]; c <= r[n]; c++) print c } }' /proc/self/status | head -n2 | paste -sd,)
    [[ $cpus == *,* ]] || skip 'this needs two processors'
    taskset -pc "$cpus" "$BASHPID" >/dev/null
}

# Starts a job that holds both cores until the file `go` exists, and leaves its id in $hog.
start_hog() {
    use_two_cores
    hog=$(falcon-submit --detach --count 2 --shell "$NOTE_RUNNER $AWAIT echo >>hogging; await go")
    eventually has_lines hogging 2
}

@test "detached jobs never run more tasks than there are cores, and all finish" {
    use_two_cores
    for limit in -j1 -j2 -k -k -j1 -k -k -k; do
        falcon-submit --detach "$limit" --count 6 --shell 'echo 1 >>events; sleep 0.05; echo -1 >>events'
    done >ids
    while read -r job; do falcon-submit --wait "$job"; done <ids
    same "$(awk '{ now += $1; if (now > most) most = now } END { print most, NR }' events)" '2 96'
}

@test "a queued job starts no switch or executor, can be cancelled, and heeds --queue-timeout" {
    start_hog
    for name in first second third; do falcon-submit --detach touch "$name"; done
    fails 3 'no task has got a slot for 0.3 s' falcon-submit --wait "$(falcon-submit --detach --queue-timeout 300ms touch never)"
    falcon-submit --cancel 2
    same "$(of_job 2 .state) $(of_job 3 .state)" '"cancelled" "running"'
    same "$(grep -lzx "FALCON_DIR=$FALCON_DIR" /proc/[0-9]*/environ 2>/dev/null | sed s/environ/comm/ | xargs cat 2>/dev/null | grep -c falcon-swctl)" 1
    touch go
    falcon-submit --after 3 --after 4 true
    same "$(echo first* second* third* never*)" 'first* second third never*'
}

@test "queued jobs start in about the order of their arrival" {
    start_hog
    for place in {1..40}; do falcon-submit --detach --shell "echo $place >>order"; done
    touch go
    eventually has_lines order 40
    same "$(awk '$1 > NR + 10' order)" ''
}

@test "the queue moves on even if a blocked lock is granted late, as on NFS" {
    needs_strace
    start_hog
    falcon-submit --detach true
    # The first call in the thread that waits for the lock is held up. So is the job's first try.
    background traced -P "$FALCON_DIR/hosts/$(uname -n)/cores" -e inject=fcntl:delay_enter=4s:when=1 falcon-submit --detach touch slow
    eventually grep -qs F_OFD_SETLKW trace
    touch go
    eventually test -e slow
    same "$(falcon-submit --wait "$(falcon-submit --detach echo ran)")" ran
    finish "$pid"
}

@test "a job that is killed passes its cores on" {
    start_hog
    job=$(falcon-submit --detach echo ran)
    kill -KILL "$(cat runner)"
    same "$(falcon-submit --wait "$job")" ran
}

@test "a suspended job passes its cores on, and keeps to what is free when it wakes" {
    use_two_cores
    first=$(falcon-submit --detach --count 6 --shell "$NOTE_RUNNER $AWAIT echo >>first; await stopped")
    eventually has_lines first 2
    suspended=$(cat runner)
    kill -STOP "$suspended"
    touch stopped
    falcon-submit --detach --count 2 --shell "$AWAIT echo >>second; await go"
    status=0
    eventually has_lines second 2 || status=$?
    kill -CONT "$suspended"
    same "$status" 0
    eventually job_has "$first" .finished 2
    sleep 3 # a job that is awake keeps its cores beyond the term of their locks
    same "$(wc -l <first)" 2
    touch go
    timeout 20 falcon-submit --wait "$first"
    same "$(wc -l <first)" 6
}

@test "a suspended job at the head of the queue holds up neither those behind it nor later ones" {
    start_hog
    head=$(falcon-submit --detach echo head)
    sleep 0.5
    behind=$(falcon-submit --detach echo behind)
    suspended=$(find /proc/[0-9]*/fd -lname "$FALCON_DIR/jobs/$head/lock" 2>/dev/null | cut -d/ -f3)
    kill -STOP "$suspended"
    touch go
    timeout 20 falcon-submit --wait "$behind" >output || true
    timeout 20 falcon-submit --wait "$(falcon-submit --detach echo later)" >>output || true
    kill -CONT "$suspended"
    timeout 20 falcon-submit --wait "$head" >>output
    same "$(xargs <output)" 'behind later head'
}

@test "a long job shares with a later one, and then takes its cores back" {
    use_two_cores
    script='if [ -e both ]; then echo >>up; await go; else echo >>begun; sleep 0.02; fi'
    falcon-submit --detach --count 100000 --shell "$AWAIT $script"
    eventually has_lines begun 10
    same "$(timeout 20 falcon-submit --wait "$(falcon-submit --detach echo ran)")" ran
    touch both
    eventually has_lines up 2
}

@test "a job whose quick tasks turn slow gives way at its next start" {
    use_two_cores
    slow=$(falcon-submit --detach --array 1-1300 --shell '[ {} -le 1000 ] || { echo >>slow; sleep 1; }')
    eventually has_lines slow 2
    same "$(timeout 20 falcon-submit --wait "$(falcon-submit --detach --shell '[ $(wc -l <slow) -le 8 ] && echo ran')")" ran
    falcon-submit --cancel "$slow"
    { yes 0 | head -n 20000; yes 500ms | head -n 2000; } >pauses
    slow=$(falcon-submit --detach --function sleep -a pauses)
    eventually job_has "$slow" '.finished > 20000' true
    same "$(timeout 20 falcon-submit --wait "$(falcon-submit --detach echo ran)")" ran
}

@test "a job's last tasks hold only the cores that they use" {
    use_two_cores
    falcon-submit --detach --shell ::: true 'sleep 60' true
    same "$(timeout 20 falcon-submit --wait "$(falcon-submit --detach echo ran)")" ran
}

@test "a foreground job, a larger -j and a job that a task starts do not queue" {
    start_hog
    falcon-submit true
    job=$(falcon-submit --detach -j3 --shell "$AWAIT touch at{}; await at1 && await at2 && await at3" ::: 1 2 3)
    timeout 20 falcon-submit --wait "$job"
    timeout 20 falcon-submit --wait "$(FALCON_JOB=1 falcon-submit --detach true)"
    job_has "$hog" .finished 0
}

@test "a waiting job polls about once a second, and still starts at once" {
    needs_strace
    first=$(falcon-submit --detach --shell "$AWAIT await go")
    background traced -e trace=ppoll falcon-submit --after "$first" true
    after=$pid
    mkdir other && cd other
    background traced -e trace=ppoll falcon-submit --wait "$first"
    cd ..
    for trace in trace other/trace; do eventually grep -Eqs 'tv_sec=0, tv_nsec=9[0-9]{8}|tv_sec=1,' "$trace"; done
    touch go
    finish "$after"
    finish "$pid"
    for trace in trace other/trace; do
        [ "$(grep -c 'eventfd.*events=POLLIN' "$trace")" -lt 40 ]
        grep -q 'revents=POLLIN' "$trace"
    done
}

@test "many waiters keep no job from being continued" {
    job=$(falcon-submit --detach --shell "$NOTE_RUNNER $AWAIT await go")
    for _ in {1..30}; do background falcon-submit --wait "$job" >/dev/null 2>&1; done
    eventually test -e runner
    kill -KILL "$(cat runner)"
    eventually job_has "$job" .state '"interrupted"'
    falcon-submit --continue "$job"
    touch go
    falcon-submit --wait "$job"
}

@test "a job whose end is hidden by a stale cache, as on NFS, is not called interrupted" {
    needs_strace
    job=$(falcon-submit --detach echo ran)
    falcon-submit --wait "$job"
    directory=$FALCON_DIR/jobs/$job
    for name in end.json job.json; do
        same "$(traced -P "$directory/$name" -P "$directory" -e 'inject=?access,faccessat:error=ENOENT:when=1' falcon-submit --wait "$job")" ran
        grep -A1 INJECTED trace | grep -q O_DIRECTORY
    done
}

@test "a state directory without locks is named, with the way out" {
    needs_strace
    falcon-submit --detach sleep 60
    advice='has no locks; set FALCON_DIR'
    fails 3 "$advice" traced -P "$FALCON_DIR/jobs/last" -e inject=fcntl:error=ENOSYS falcon-submit --detach true
    fails 3 "$advice" traced -P "$FALCON_DIR/jobs/1/lock" -e inject=fcntl:error=ENOLCK falcon-submit --status 1
    fails 3 "$advice" traced -e inject=flock:error=ENOSYS falcon-submit --unique name true
}

@test "--continue --resume-failed runs only the failures, and --wait shows each task once" {
    touch ok1 ok3
    job=$(falcon-submit --detach -k --joblog log --array 1-4 --shell 'echo {} >>ran; cat ok{} && echo {}')
    fails 1 'task 4 failed' falcon-submit --wait "$job"
    fails 2 'add --resume-failed' falcon-submit --continue "$job"
    fails 2 'take no command' falcon-submit --wait "$job" --resume-failed
    touch ok2
    same "$(falcon-submit --continue "$job" --resume-failed)" "$job"
    fails 1 'task 4 failed' falcon-submit --wait "$job"
    same "$(printed | xargs) $(of_job "$job" '[.finished, .failed]')" '1 2 3 [4,1]'
    touch ok4
    falcon-submit --resume-failed --continue="$job"
    same "$(falcon-submit --wait "$job" 2>&1 | xargs) $(of_job "$job" .state)" '1 2 3 4 "succeeded"'
    same "$(sort ran | xargs) $(cut -f1,7 log | grep ^4 | xargs)" '1 2 2 3 4 4 4 4 1 4 1 4 0'
    fails 2 'has succeeded' falcon-submit --continue "$job" --resume-failed
}

@test "a rerun of failures finishes a halted job, survives a kill, and mends the log" {
    job=$(falcon-submit --detach -j1 --halt now,fail=1 --joblog log --shell ::: 'echo a' 'ls mended' "$NOTE_RUNNER $AWAIT await go; echo c")
    run -1 falcon-submit --wait "$job"
    touch mended
    falcon-submit --continue "$job" --resume-failed
    eventually test -e runner
    kill -KILL "$(cat runner)"
    fails 3 'interrupted, with 2 tasks' falcon-submit --wait "$job"
    sed -i 4d log
    touch go
    falcon-submit --continue "$job"
    same "$(falcon-submit --wait "$job" | xargs) $(cut -f1,7 log | xargs)" 'a mended c Seq Exitval 1 0 2 2 2 0 3 0'
}

@test "a rerun of failures includes those that the job had skipped by its log" {
    run -1 falcon-submit --joblog log ls ::: mended
    job=$(falcon-submit --detach --joblog log --resume ls ::: mended)
    fails 1 'skipped had failed' falcon-submit --wait "$job"
    touch mended
    falcon-submit --continue "$job" --resume-failed
    same "$(falcon-submit --wait "$job")" mended
}

@test "a job that was stored with no copy of its input continues, unless that has changed" {
    mkdir -p "$FALCON_DIR/jobs" && cp -r "$ROOT/tests/cli/stored/job-1-interrupted" "$FALCON_DIR/jobs/1"
    printf '%s\0' "$PWD" >"$FALCON_DIR/jobs/1/directory"
    printf '%s\0' "FALCON_DIR=$FALCON_DIR" "PATH=$PATH" >"$FALCON_DIR/jobs/1/environment"
    same "$(of_job 1 '[.state, .finished, .failed]')" '["interrupted",2,1]'
    lines x b c d >values
    touch mended
    falcon-submit --continue 1
    fails 2 'the input has changed' falcon-submit --wait 1
    lines a b c d >values
    falcon-submit --continue 1
    fails 1 'task 2 failed' falcon-submit --wait 1
    same "$(printed | xargs)" 'a in c in d in'
    falcon-submit --continue 1 --resume-failed
    same "$(falcon-submit --wait 1 | xargs)" 'a in b in c in d in'
}
