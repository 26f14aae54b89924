#!/usr/bin/env bats
# Dependencies between the tasks of a task file. See falcon-tasks(5).
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

# task ID AFTER [SCRIPT]: a line whose task runs SCRIPT, notes its id in `ran`, and fails if
# ID.broken exists.
task() {
    jq -nc --arg id "$1" --arg after "$2" --arg script "${3:-:}" \
        '{$id, after: ($after | split(" ")), shell: "\($script); echo \($id) >>ran; [ ! -e \($id).broken ]"}'
}

# Prints the tasks that have run since the last call.
have_run() {
    touch ran && xargs <ran && rm ran
}

pipeline() {
    task c b && task b a && task a '' && task other ''
}

@test "tasks run after their predecessors, in any order of lines, and keep their numbers" {
    pipeline >tasks
    same "$(falcon-submit -j1 --json --tasks tasks | jq -c '[.seq, .id, .after]' | xargs)" '[3,a,null] [2,b,[a]] [1,c,[b]] [4,other,null]'
    same "$(have_run)" 'a b c other'
    same "$(falcon-submit --dry-run --json --tasks tasks | jq .seq | xargs)" '3 2 1 4'
    escape_keys() {
        sed 's/"after"/"\\u0061fter"/; s/"id"/"\\u0069d"/'
    }
    for form in 'jq .' 'jq -s .' 'jq -sc .' gzip 'iconv -t UTF-16' escape_keys; do
        $form <tasks >other
        same "$(falcon-submit --dry-run --json --tasks other | jq .seq | xargs)" '3 2 1 4'
        same "$($form <tasks | falcon-submit --dry-run --json --tasks - | jq .seq | xargs)" '3 2 1 4'
    done
}

@test "an id is a string or a whole number, and after is one id or a list" {
    lines '{"argv":["true"],"id":null,"after":[7.0,"é \"x\"",-1]}' '{"argv":["true"],"id":"é \"x\"","after":"7"}' \
        '{"argv":["true"],"id":7,"after":null}' '{"argv":["true"],"id":-1.0,"after":[]}' >tasks
    same "$(falcon-submit -j1 --json --tasks tasks | jq -c '[.id, .after]')" \
        "$(lines '[7,null]' '["é \"x\"",["7"]]' '[-1,null]' '[null,[7,"é \"x\"",-1]]')"
    for bad in '"id":1.5' '"id":1e300' '"id":true' '"id":["a"]' '"after":{}' '"after":[null]' '"after":[["a"]]'; do
        fails 2 'an id is a string or a whole number' falcon-submit --tasks - <<<"{\"argv\":[\"true\"],$bad}"
    done
    for id in '' "$(printf %4097s x)"; do
        fails 2 'stdin:1: "id": an id has 1 to 4096 bytes' falcon-submit --tasks - <<<"{\"argv\":[\"true\"],\"id\":\"$id\"}"
    done
}

@test "a task waits only for its own predecessors, and through their retries" {
    { task slow '' "$AWAIT await done || exit" && task flaky '' 'mkdir tried 2>/dev/null && exit 1' && task next flaky 'touch done'; } >tasks
    falcon-submit -j2 --retries 1 --tasks tasks
    same "$(sort ran | xargs)" 'flaky next slow'
}

@test "a blocked task does not count towards --queue-timeout" {
    { task b a && task a '' 'sleep 3'; } >tasks
    falcon-submit --queue-timeout 2 --tasks tasks
    same "$(have_run)" 'a b'
}

@test "a failure skips just what depends on it, and every record says so" {
    pipeline >tasks
    touch a.broken
    fails 1 "task 2 ('b') was skipped (its predecessor 'a' failed): :; echo b" falcon-submit -k --json --joblog log --results out --tasks tasks
    same "$(printed | jq -r '"\(.exit) \(.attempts) \(has("start_s")) \(.error)"')" \
        "$(lines "-1 0 false its predecessor 'b' was skipped, as 'a' failed" "-1 0 false its predecessor 'a' failed" '1 1 true null' '0 1 true null')"
    same "$(sort ran | xargs)" 'a other'
    same "$(cat out/*/result.json | jq -c 'del(.format, .provenance)')" "$(printed | jq -c 'del(.stdout, .stderr)')"
    same "$(grep '^2' log | cut -f2,7,8)" $':\t-1\t0'
    fails 1 '2 tasks were skipped because a predecessor failed' falcon-submit --summary --json --tasks tasks
    same "$(printed | jq -c '[.tasks, .failed, .not_run, .skipped]')" '[4,3,2,0]'
    fails 1 '4 tasks, 3 failed (2 of them not run)' falcon-submit --summary --tasks tasks
}

@test "the first task of a file gets no GPU if a later one asks for one" {
    lines '{"shell":"echo \"<$CUDA_VISIBLE_DEVICES>\""}' '{"shell":"echo \"<$CUDA_VISIBLE_DEVICES>\"","gpus":1}' >tasks
    same "$(CUDA_VISIBLE_DEVICES=5 falcon-submit -j1 --tasks tasks | xargs)" '<> <5>'
}

@test "a result names its job as FALCON_JOB does" {
    same "$(falcon-submit --json printenv FALCON_JOB | jq '.job + "\n" == .stdout')" true
}

@test "--halt does not count skipped tasks, also in a job that is continued" {
    { pipeline && task late other "[ -e go ] || { touch waits; sleep 30; }" && task bad late && task last bad && task free late; } >tasks
    touch a.broken bad.broken
    job=$(falcon-submit --detach -j1 --halt now,fail=3 --tasks tasks)
    eventually test -e waits
    falcon-submit --cancel "$job"
    touch go
    falcon-submit --continue "$job"
    fails 1 '3 tasks were skipped' falcon-submit --wait "$job"
    same "$(have_run)" 'a other late bad free'
    fails 1 'halted, with 2 of 4 finished tasks failed' falcon-submit -j1 --halt now,fail=2 --tasks tasks
}

@test "a long chain behind a task that is refused is skipped, and only a few are named" {
    jq -nc 'range(1; 50000) | {function: "noop", id: ., after: (. + 1)}' >tasks
    echo '{"function":"noop","id":50000,"require":"tag"}' >>tasks
    ulimit -s 512
    fails 1 '49999 tasks were skipped' falcon-submit -k --json --tasks tasks
    same "$(grep -c 'was skipped (' "$BATS_TEST_TMPDIR/stderr")" 10
    printed | cut -d, -f1 | cut -d: -f2 | cmp - <(seq 50000)
}

@test "a bad graph in a file is named by line, and nothing runs or is changed" {
    refused() {
        echo precious >log
        for option in --joblog=log --dry-run --detach; do
            fails 2 "tasks:$1" falcon-submit "$option" --tasks tasks
            same "$(printed)" ''
        done
        fails 2 "stdin:$1" falcon-submit --detach --tasks - < <(cat tasks)
        same "$(have_run)$(cat log)$(falcon-submit --list --json)" precious
    }
    { task a '' && echo && task b '' && task a ''; } >tasks
    refused "4: the id 'a' is repeated from line 1"
    { task a '' && task b 'a typo' && task c typo; } >tasks
    refused "2: \"after\" has the unknown id 'typo'; correct it"
    { task a '' && task b '' && task c a,b; } >tasks
    refused "3: \"after\" has the unknown id 'a,b'; give several ids as a list"
    { task free '' && task a c && task b a && task c 'free b'; } >tasks
    refused "4: a dependency cycle: 'c' is after 'b' (line 3), which is after 'a' (line 2), which is after 'c';"
    { task a '' && task b b; } | jq . >tasks
    refused "6: a dependency cycle: 'b' is after 'b';"
    { yes '{"shell":"echo plain >>ran"}' | head -n 5000 && echo '{"shell":"true", "after"  : "x"}'; } >tasks
    refused '5001: "after" has the unknown id'
    { echo '{"shell":"echo plain >>ran"}' && echo '{"shell"' && task a ''; } >tasks
    refused '2: '
}

@test "a file that only mentions those keys still runs the tasks before a bad line" {
    lines '{"shell":"echo one >>ran # \"id\": 1","env":{"id":"x"},"id":null,"after":[]}' '{"bad":1}' >tasks
    fails 2 'tasks:2: unknown key' falcon-submit --tasks tasks
    same "$(have_run)" one
}

@test "a pipe's tasks start before it ends, and its faults are found before it ends" {
    mkfifo pipe
    for fault in "x:the id 'a' is repeated" "y:stdin:5: a dependency cycle"; do
        exec 7<>pipe
        background falcon-submit -k --tasks - <pipe 2>errors 7>&-
        { echo '{"shell":"true"}' && task b a 'touch second' && task a '' && task x y; } >&7
        eventually test -e second
        if [ "${fault%%:*}" = x ]; then task a ''; else task y x; fi >&7
        eventually is_gone "$pid"
        finish "$pid"
        exec 7>&-
        has "$(cat errors)" "${fault#*:}"
        same "$status $(have_run)" '2 a b'
        rm second
    done
    fails 2 "stdin:1: \"after\" has the unknown id 'gone'" falcon-submit -k --tasks - < <(task a gone && task b '' 'echo out' && task c b)
    same "$(printed) $(have_run)" 'out b c'
}

@test "--resume keeps failures and skips, and --resume-failed runs just those" {
    pipeline >tasks
    touch b.broken
    for input in tasks -; do
        resume() {
            falcon-submit -j1 --joblog log --tasks "$input" "$@" < <(cat tasks)
        }
        run -1 resume
        same "$(have_run)" 'a b other'
        fails 1 '2 of the tasks that were skipped had failed' resume --resume
        same "$(have_run) $(wc -l <log)" ' 5'
        run -1 resume --resume-failed
        same "$(have_run)" b
        mv b.broken mended
        same "$(resume --resume-failed --summary --json | jq -c '[.tasks, .skipped]')" '[2,2]'
        same "$(have_run)" 'b c'
        # As if the job had been killed before it logged c, which leaves c's earlier skips.
        sed -i '$d' log
        resume --resume
        same "$(have_run)" c
        mv mended b.broken
    done
    sed -i 's/echo other/echo changed/' tasks
    sed -i '/^3/d' log
    fails 2 'the input has changed' falcon-submit --joblog log --resume --tasks tasks
    same "$(have_run)" ''
}

@test "the successors of a task that runs again run again, even if the job is interrupted" {
    pipeline >tasks
    falcon-submit --joblog log --tasks tasks
    rm ran
    sed -i '/^3/d' log
    falcon-submit --joblog log --resume --tasks tasks
    same "$(have_run)" 'a b c'
    head -n -2 log >shorter
    falcon-submit --joblog shorter --resume --tasks tasks
    same "$(have_run)" 'b c'
    sed -i '/^3/d' log
    touch a.broken
    fails 1 '2 tasks were skipped' falcon-submit --joblog log --resume --tasks tasks
}

@test "with -k a silent task is not logged before a predecessor that waits for its turn" {
    { task slow '' "$AWAIT await done" && task a '' 'echo out' && task b a && task c b 'touch done'; } >tasks
    falcon-submit -k -j2 --joblog log --tasks tasks >out
    same "$(cut -f1 log | xargs)" 'Seq 1 2 3 4'
    { task c b 'echo c' && task b a 'echo b' && task a '' 'echo a'; } >tasks
    same "$(falcon-submit -k -j1 --line-buffer --joblog log --tasks tasks | xargs)" 'c b a'
    same "$(falcon-submit -k --joblog log --resume --tasks tasks)" ''
}

@test "--continue --resume-failed runs the failed and the skipped tasks" {
    pipeline >tasks
    touch b.broken
    job=$(falcon-submit --detach -j1 -k --json --tasks tasks)
    fails 1 '1 task was skipped' falcon-submit --wait "$job"
    same "$(printed | jq -r 'select(.id == "c").error') $(have_run)" "its predecessor 'b' failed a b other"
    rm b.broken
    falcon-submit --continue "$job" --resume-failed
    same "$(falcon-submit --wait "$job" | jq -r '.id + (.exit | tostring)' | xargs) $(have_run)" 'c0 b0 a0 other0 b c'
}

# with_small_tmpdir COMMAND...: gives it a $TMPDIR of 60 MB.
with_small_tmpdir() {
    mkdir -p small
    TMPDIR=$PWD/small unshare --mount sh -c 'mount -t tmpfs -o size=60m none small && exec "$@"' - "$@"
}

@test "-k goes on when its room is used up and the next task to print is blocked" {
    with_small_tmpdir true 2>/dev/null || skip "mounting a tmpfs takes root"
    set -o pipefail
    big='echo $FALCON_TASK; head -c 2000000 /dev/zero'
    # The first task needs all the others, whose output takes over half of the space.
    jq -nc --arg shell "$big" '{$shell, after: [range(20)]}, (range(20) | {$shell, id: .})' >tasks
    for jobs in 1 2; do
        with_small_tmpdir timeout 60 falcon-submit -k -j"$jobs" --tasks tasks | tr -d '\0' | cmp - <(seq 21)
    done
    # Each second step must pass the tasks that wait for room, or their output would not fit.
    jq -nc --arg shell "$big" 'range(60) | {shell: ((if . == 0 then "sleep 2; " else "" end) + $shell), id: .}, {$shell, after: .}' >tasks
    with_small_tmpdir timeout 60 falcon-submit -k -j2 --tasks tasks | tr -d '\0' | cmp - <(seq 120)
}

@test "-k prints a graph in order though its results do not fit in memory, with or without TMPDIR" {
    jq -nc 'range(40000) | {function: "noop", id: .} + if . < 20000 then {after: (39999 - .)} else {} end' >tasks
    for directory in "$PWD" "$PWD/missing"; do
        TMPDIR=$directory timeout 100 falcon-submit -k --json --tasks tasks | cut -d, -f1 | cut -d: -f2 | cmp - <(seq 40000)
    done
}

# random_graph SEED: 150 tasks in random order, each after up to three with lower ids. A task fails
# if it starts too early, or if its id is in `broken`. `skipped` gets the ids that depend on those.
random_graph() {
    awk -v seed="$1" 'BEGIN {
        srand(seed)
        for (i = 1; i <= 150; i++) {
            after = checks = ""
            for (k = i > 1 ? int(rand() * 4) : 0; k > 0; k--) {
                other = 1 + int(rand() * (i - 1))
                after = after (after == "" ? "" : ",") other
                checks = checks "[ -e done/" other " ] || touch early; "
                skipped[i] += skipped[other] || broken[other]
            }
            broken[i] = !skipped[i] && i % 20 == 10
            if (skipped[i]) print i >"skipped"
            else print i >(broken[i] ? "broken" : "fine")
            printf "%f\t{\"id\":%d,\"after\":[%s],\"shell\":\". ./hook; %secho %d | tee -a ran; ! grep -qx %d broken && touch done/%d\"}\n", rand(), i, after, checks, i, i, i
        }
    }' | sort | cut -f2
}

@test "a random graph keeps its order, skips exactly the dependents, and resumes after a kill" {
    for seed in 1 2; do
        mkdir -p "$seed/done" && cd "$seed"
        random_graph "$seed" >tasks
        touch ran
        echo '[ "$(wc -l <ran)" -lt 60 ] || { touch stuck; exec sleep 30; }' >hook
        options=(-j4 --joblog log --tasks tasks)
        [ $((seed % 2)) -eq 0 ] || options+=(-k)
        background falcon-submit "${options[@]}" >out 2>errors
        eventually test -e stuck
        sleep 0.5
        kill -KILL "$pid"
        finish "$pid"
        eventually flock -n log true
        : >hook
        cp log first
        run -1 falcon-submit --resume "${options[@]}"
        # ids STATUS LOG: the tasks whose last line has that exit status.
        ids() {
            awk -F'\t' -v status="$1" 'NR > 1 { last[$1] = $7 } END { for (seq in last) if (last[seq] == status) print seq "p" }' "$2" |
                sed -nf - tasks | jq .id | sort -n
        }
        same "$(ids -1 log)" "$(cat skipped)"
        same "$(ids 1 log)" "$(cat broken)"
        same "$(sort -nu ran)" "$(sort -n fine broken)"
        [ $((seed % 2)) -eq 1 ] || same "$(sort -n ran | uniq -d | grep -xFf <(ids 0 first))" ''
        sort -n broken skipped >rest
        : >broken
        : >ran
        falcon-submit --resume-failed "${options[@]}" >out
        same "$(sort -n ran)" "$(cat rest)"
        [ ! -e early ]
        cd ..
    done
}

@test "trace-replay place passes ids and requests on, and refuses predecessors" {
    local line='{"shell":"x","id":7,"memory_bytes":60,"gpus":1,"resources":{"licence":2},"time_request_s":1.5'
    lines "$line"',"after":[]}' '{"shell":"y","memory_bytes":60}' >tasks
    echo '{"node": {"slots": 2, "memory_bytes": 100}, "racks": [{"nodes": ["ash"]}]}' >cluster
    fails 1 'placed 1 of 2' trace-replay place tasks --cluster cluster --scheduler greedy -o placed
    same "$(<placed)" "$line"',"prefer":"ash"}'
    pipeline >tasks
    fails 2 'tasks: line 1: it has predecessors' trace-replay place tasks
    fails 2 'both memory and memory_bytes' trace-replay place - <<<'{"shell":"x","memory":9,"memory_bytes":9}'
}

@test "a job that was stored with a journal of format 2 is still read whole" {
    mkdir -p "$FALCON_DIR/jobs" && cp -r "$ROOT/tests/cli/stored/job-1-journal-2" "$FALCON_DIR/jobs/1"
    fails 1 "task 1 ('b') was skipped" falcon-submit --wait 1
    same "$(printed | jq -c '[.id, .after, .cpus, .memory_bytes, .time_request_s, .exit, .max_rss_bytes > 0, .stdout, .error]')" \
        "$(lines '["b",[7],null,null,null,-1,false,"","its predecessor '\''7'\'' failed"]' '[7,null,1,64000000,1.5,3,true,"out\n",null]')"
}
