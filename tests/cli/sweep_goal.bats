#!/usr/bin/env bats
# trace-replay sweep --goal: the search for a size, and the resource that binds.
# shellcheck disable=SC2154 # run sets $stderr

load ../support/common

# A log of 400 jobs of up to 16 processors, whose header states a machine of 24.
make_log() {
    awk 'function draw(n) { state = state * 16807 % 2147483647; return state % n }
        BEGIN {
            state = 7
            print "; MaxProcs: 24"
            for (job = 1; job <= 400; job++) {
                now += draw(900); time = 60 + draw(3600); cpus = 1 + draw(16) * draw(2)
                print job, now, -1, time, cpus, -1, -1, cpus, 2 * time, -1, 1, 1 + draw(9), 1, -1, -1, -1, -1, -1
            }
        }' >log.swf
}

each() {
    jq -r "$1" | paste -sd ' '
}

advised() {
    trace-replay report --json "$@" | each '.advice[].best[0].settings.nodes'
}

# six_jobs CPUS GIB GPUS: six such jobs of one node, which come together.
six_jobs() {
    jq -nc --argjson cpus "$1" --argjson gib "$2" --argjson gpus "$3" 'range(6) | {job: "j\(.)", submit_s: 0,
        duration_s: 3600, requested_s: 3600, nodes: 1, $cpus, memory: ($gib * 1073741824), $gpus}'
}

@test "the search gives the size that trying every size does, in fewer runs" {
    make_log
    trace-replay sweep log.swf --slots 1 --nodes 16:110 >all
    for goal in wait=10m wait.mean=1m wait.max=0 slowdown.p90=3 wait=10d; do
        trace-replay sweep log.swf --goal $goal -o found >said
        same "$(advised found)" "$(advised all --goal $goal)"
        [ "$(wc -l <found)" -le 22 ]
        has "$(tail -n 1 said)" "Use backfill on $(advised found) processors, the smallest cluster that"
        [[ $(tail -n 1 said) != *node* ]]
        jq -se 'map(.nodes) | . == unique and index(24)' found
    done
    has "$(trace-replay sweep log.swf --head 50 --goal wait=10d)" 'No smaller cluster has room for every task'
}

@test "a search gives the same bytes for any -j, and report gives its answer" {
    make_log
    grid=(log.swf --scheduler 'backfill,falcon' --goal wait=10m)
    trace-replay sweep "${grid[@]}" -j 1 -o one --html one.html >said
    trace-replay sweep "${grid[@]}" -j 7 --json --html seven.html >seven
    cmp one seven
    cmp one.html seven.html
    same "$(trace-replay report one)" "$(cat said)"
    same "$(trace-replay report one --goal wait=10m)" "$(cat said)"
    other=$(trace-replay report one --goal wait.mean=1h)
    has "$other" 'keeps wait mean within 1 h'
    has "$(head -n 1 <<<"$other")" 'slowdown p99  wait mean'
    same "$(jq -r .scheduler one | uniq | xargs)" 'backfill falcon'
}

@test "--resume goes on with a search, and reuses the runs of another goal" {
    make_log
    trace-replay sweep log.swf --goal wait=10m -o whole >said
    sed -n '1~2s/"held_back":false/"held_back":true/p' whole >out.part
    same "$(trace-replay sweep log.swf --goal wait=10m -o out --resume)" "$(cat said)"
    sed '1~2s/"held_back":false/"held_back":true/' whole | cmp - out
    trace-replay sweep log.swf --goal wait=1h -o out --resume >said
    same "$(jq 'select(.nodes == 24)' out | each '.search.goal')" wait=1h
    same "$(advised out)" "$(trace-replay sweep log.swf --goal wait=1h --json | advised)"
    same "$(trace-replay sweep log.swf --slots 1 --nodes 24 -o out --resume --json | each .search)" null
}

@test "seeds share one search, which goes by their median" {
    load=(--tasks 300 --duration exp:1 --rate 20 --scheduler falcon --slots 1 --seed 1:3)
    trace-replay sweep "${load[@]}" --goal wait=200ms -o found >said
    same "$(jq -sc 'group_by(.nodes) | map(length) | unique' found)" '[3]'
    same "$(advised found)" "$(trace-replay sweep "${load[@]}" --nodes 10:50 | advised --goal wait=200ms)"
    has "$(cat said)" 'as the median of 3 runs'
}

@test "a goal that no size meets ends the search, with exit status 1" {
    make_log
    fails 1 'the goal is not met' trace-replay sweep log.swf --goal response=1s -o out
    has "$(printed)" 'Nothing tried keeps response p99 within 1 s'
    same "$(tail -n 1 out | each .wait_s.max)" 0
    [ "$(wc -l <out)" -le 12 ]
}

@test "the search goes far enough for jobs of many nodes and few cpus" {
    jq -nc 'range(5) | {submit_s: 0, duration_s: 60, requested_s: 60, recorded_wait_s: (60 * .),
        cpus: 8, nodes: 8}' >wide
    said=$(trace-replay sweep wide --slots 64 --whole-nodes --goal wait=0)
    has "$said" 'Use backfill on 40 nodes of 64 slots'
    has "$said" 'The resource that binds is whole nodes.'
}

@test "the answer names the resource of which more would help" {
    node=(--slots 32 --memory 256GiB --gpus 4)
    for case in '16 8 1:3:cpus:--slots=64' '2 100 1:3:memory:--memory=512GiB' '2 8 4:6:gpus:--gpus=8'; do
        IFS=: read -r needs nodes resource more <<<"$case"
        # shellcheck disable=SC2086
        six_jobs $needs >six
        trace-replay sweep six "${node[@]}" --goal wait=0 -o out >said
        same "$(trace-replay report out --json | each '.advice[] | .best[0].settings.nodes, .binds[]')" "$nodes $resource"
        grep -i "The resource that binds is $resource\." said
        same "$(trace-replay sim six "${node[@]}" "$more" --nodes $((nodes - 1)) --json | each .wait_s.max)" 0
    done
}

@test "resources that run out together are all named" {
    six_jobs 4 200 4 >six
    said=$(trace-replay sweep six --memory 256GiB --goal wait=0)
    has "$said" 'on 6 nodes of 4 slots and 4 GPUs'
    has "$said" 'The resources that bind are GPUs and cpus.'
}

@test "the page tells what was assumed of the log" {
    six_jobs 1 1 0 | jq -c '.partition = .job | del(.requested_s) | .recorded_wait_s = 0' >mixed
    trace-replay sweep mixed --goal wait=0 --html page.html >/dev/null
    grep '^<p class="warning">mixed: the log mixes partitions' page.html
    grep '^<p class="warning">mixed: it has no requested times' page.html
}

@test "a burst of a scarce resource binds, though the cpus are busier" {
    {
        jq -nc 'range(100) | {submit_s: (3600 * .), duration_s: 3600, requested_s: 3600, cpus: 30, nodes: 1}'
        six_jobs 1 1 2
    } >mixed
    said=$(trace-replay sweep mixed --slots 32 --gpus 4 --goal wait=0)
    has "$said" 'on 3 nodes of 32 slots and 4 GPUs'
    has "$said" 'binds is GPUs.'
}

@test "jobs that fit no node are counted in the answer, and nodes that hold them are preferred" {
    { six_jobs 2 1 0 && six_jobs 32 1 0; } >sizes
    has "$(trace-replay sweep sizes --slots 4 --goal wait=0)" 'This leaves out 6 jobs that fit no node.'
    said=$(trace-replay sweep sizes --slots 4,32 --goal wait=0 | tail -n 1)
    has "$said" 'on 7 nodes of 32 slots'
    [[ $said != *'leaves out'* ]]
}

@test "a size that meets the goal by chance is passed over, and named" {
    waits() {
        jq -nc '$ARGS.positional | to_entries[] | {format: "trace-result/1", trace: "t", scheduler: "falcon", slots: 1,
            nodes: (10 + .key), tasks: 9, wait_s: {p50: 0, p99: .value}, slowdown: {p50: 1, p99: 1}}' --jsonargs "$@"
    }
    said=$(waits 70 59 61 58 57 56 62 50 | trace-replay report --goal wait=1m)
    has "$said" 'Use falcon on 13 nodes of 1 slot,'
    has "$said" 'It is also met on 11,'
    has "$said" 'It is missed again on 16 nodes.'
    has "$(waits 70 59 61 | trace-replay report --goal wait=1m)" 'Use falcon on 11 nodes of 1 slot,'
}

@test "without a goal a batch log is searched for a wait of ten minutes" {
    make_log
    same "$(trace-replay sweep log.swf -o default)" "$(trace-replay sweep log.swf --goal wait=10m -o asked)"
    cmp default asked
    # Jobs of an hour must not wait for one another, and jobs of seconds may.
    six_jobs 4 200 4 | head -n 3 >long
    has "$(trace-replay sweep long --gpus 4 --memory 256GiB -o out)" 'Use backfill on 3 nodes'
    jq -c '.duration_s = 5' long >short
    has "$(trace-replay sweep short --gpus 4 --memory 256GiB -o out)" 'Use backfill on 1 node'
    has "$(trace-replay sweep long --slots 4 --nodes 1,2 -o out)" 'Nothing tried keeps wait p99 within 10 min'
}

@test "beside another kind of trace a batch log has the usual default, in either order" {
    make_log
    jq -nc 'range(20) | {submit_s: ., duration_s: 3}' >tasks
    for traces in 'log.swf tasks' 'tasks log.swf'; do
        # shellcheck disable=SC2086
        same "$(trace-replay sweep $traces --scheduler falcon -o out | grep -c 'in the grid that keeps slowdown p99')" 2
        jq -se 'all(.search == null)' out
    done
}

@test "the commands for a batch log have backfill on its own machine too, and give what a sweep does" {
    make_log
    six_jobs 4 8 2 >gpus
    for log in log.swf gpus; do
        trace-replay sweep $log --commands | sh | jq -c . >spread
        same "$(jq -r .scheduler spread | uniq)" backfill
        jq -se 'any(.nodes == .baseline.nodes and .slots == .baseline.slots)' spread
        trace-replay sweep $log --slots "$(jq -s '.[0].slots' spread)" --nodes "$(jq .nodes spread | paste -sd ,)" |
            jq -c 'del(.id)' | cmp - spread
        has "$(trace-replay report spread)" 'keeps wait p99 within 10 min'
    done
}

@test "the page leads with the answer, and its chart has the goal and today's size" {
    make_log
    trace-replay sweep log.swf --goal wait=10m -o out --html page.html >/dev/null
    nodes=$(advised out)
    same "$(xmllint --html --xpath 'string(//h1)' page.html 2>/dev/null)" "With $nodes processors, 99% of jobs start within 10 min"
    sed -n '/<svg/,/<\/svg>/p; /<\/svg>/q' page.html >first.svg
    for label in 'goal: 10 min' 'today: 24' "answer: $nodes"; do
        has "$(cat first.svg)" ">$label<"
    done
    trace-replay sweep log.swf --slots 1 --nodes 5000 >>out
    trace-replay report out --goal wait=10m --html - | sed -n '/<svg/,/<\/svg>/p; /<\/svg>/q' | cmp - first.svg
}

@test "the KTH log needs 277 processors for a p99 wait of ten minutes, within 3%" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip 'FALCON_TEST_DATA is not set'
    trace-replay sweep "$FALCON_TEST_DATA/traces/kth-sp2.swf.gz" --goal wait=10m -o out >said
    [ "$(advised out)" -ge 269 ]
    [ "$(advised out)" -le 285 ]
    [ "$(wc -l <out)" -le 24 ]
    has "$(cat said)" "The log's own machine has 100 processors, from its header."
}
