#!/usr/bin/env bats
# The results of falcon-submit as a trace, and tasks that need cpus, memory and GPUs on one node.
# shellcheck disable=SC2016 # messages quote keys in backticks

load ../support/common
load ../support/sim

RESULTS=$ROOT/tests/cli/traces/falcon.jsonl

# results JQ-FILTER COUNT: that many results, whose own keys the filter makes from their `seq`.
results() {
    jq -nc "range(1; $2 + 1) | {seq: ., argv: [\"x\"], exit: 0, attempts: 1, wait_s: 0, run_s: 10} + ($1)"
}

# needs ROW...: a trace of tasks that come together, in the file t.
needs() {
    rows job,duration_s,cpus,memory,gpus,submit_s,within "${@/%/,0,node}"
}

@test "results become tasks that are all there at their job's start" {
    same "$(trace-replay convert "$RESULTS" --as csv 2>notes)" "$(lines \
        job,task,submit_s,duration_s,cpus,memory,gpus,within,cpu_s,max_rss_bytes,after \
        job:#1,2,0,20,2,8000000000,1,node,21,1000000000,load \
        job:#1,load,0,10,4,,,node,19,500000000, \
        job:#1,c,0,5,,,,node,0,3000000,load \
        job:#2,load,100,3,,,,node,,,)"
    has "$(cat notes)" ':3: left out 1 row: the task never ran'
    has "$(cat notes)" ':2: kept 1 task: it failed'
    has "$(cat notes)" ':2: kept 1 task: its named `resources` are ignored'
    same "$(wc -l <notes)" 3
    trace-replay convert "$RESULTS" >expected
    for form in '.' '-s .' '-cS .'; do
        # shellcheck disable=SC2086 # options of jq
        jq $form "$RESULTS" | trace-replay convert - | cmp - expected
    done
    sed -E 's/"(seq|exit|attempts)":-?[0-9]+/&.0/g' "$RESULTS" | trace-replay convert - | cmp - expected
    trace-replay convert expected --as csv | trace-replay convert - | cmp - expected
}

@test "an id belongs to its own job, however the jobs' results are joined" {
    pair='{job: "\((. + 1) / 2 | floor)", seq: (2 - . % 2), id: (2 - . % 2), run_s: ., after: [range(1; 2 - . % 2)]}'
    results "$pair" 4 | jq -sc '.[3, 0, 1, 2]' >mixed
    same "$(logged end_s mixed --strict)" '[1,3,3,7]'
    results "$pair | del(.job)" 4 >joined
    same "$(logged end_s joined --strict)" '[1,3,3,7]'
    # The task that it waited for ran before a --resume.
    results '{job: "1", after: [1], id: 2}' 1 >resumed
    same "$(sim .tasks resumed)" 1
    has "$(cat "$BATS_TEST_TMPDIR/warnings")" 'ignored 1 name'
}

@test "results with only times, lost tasks, damaged lines and newer formats" {
    results '{wait_s: (10 * .)}' 8 >plain
    same "$(sim .makespan_s plain --nodes 2 --scheduler centralized)" 10
    same "$(sim .makespan_s plain --nodes 1)" 20
    [ ! -s "$BATS_TEST_TMPDIR/warnings" ]
    fails 2 'no task has them' trace-replay sim plain --requests used
    fails 2 'no row has `cpu_s` or `max_rss_bytes`' trace-replay usage plain
    while IFS='|' read -r keys reason; do
        { cat plain && results "$keys" 1; } >bad
        fails 2 "bad:9: $reason" trace-replay stats bad --strict
        same "$(trace-replay stats bad --json | jq -c '[.tasks, .rows_left_out]')" '[8,1]'
    done <<'ROWS'
{exit: -1, attempts: 3}|the task was lost
{exit: 127, error: "could not start"}|the task never ran
{run_s: null}|a time is missing
{run_s: -1}|the duration is negative
{cpu_s: -1}|`cpu_s` is negative
{gpus: "all"}|`gpus` is not a number
{cpus: [2]}|the line is not a result
{seq: null}|it is no task's result
ROWS
    fails 2 ':8: the line is not a result' trace-replay stats - --strict < <(head -c -9 plain)
    fails 2 'this is falcon-result/2' trace-replay stats - < <(results '{format: "falcon-result/2"}' 1)
    fails 2 'without --summary' trace-replay stats - < <(falcon-submit --json --summary true ::: 1)
}

@test "a task's output may be larger than a line of any other trace" {
    falcon-submit --json --results dir -- sh -c 'head -c 5000000 /dev/{}' ::: urandom null >out
    same "$(trace-replay stats out --json --strict | jq -c '[.from, .tasks, .used.tasks]')" '["falcon",2,2]'
    same "$(cat dir/*/result.json | trace-replay convert - --strict)" "$(gzip -1 <out | trace-replay convert -)"
}

@test "stats and usage give the measured use, and --requests used asks for it" {
    same "$(trace-replay stats "$RESULTS" --json | jq -c '[.memory.max, .gpus.work_s, .used[]]')" \
        '[8000000000,20,3,40,1.9,0.470588235294118,1000000000,0.125]'
    trace-replay usage "$RESULTS" --by all >use
    same "$(jq -c .default use)" '{"cpus":[[0,1],[1.05,1],[1.9,1]],"memory":[[3000000,1],[500000000,1],[1000000000,1]]}'
    trace-replay convert "$RESULTS" --head 3 | trace-replay usage - --by all | cmp - use
    same "$(trace-replay convert "$RESULTS" --requests used --speedup 2 | jq -sc 'map([.cpus, .memory, .gpus, .cpu_s])')" \
        '[[1,1006632960,1,10.5],[2,503316480,null,9.5],[1,3145728,null,0],[null,null,null,null]]'
}

@test "cpus, memory and GPUs each limit what a node runs, and a task is not spread over nodes" {
    for scheduler in falcon overbook; do
        on=(t --scheduler "$scheduler" --nodes 2 --slots 4 --memory 8GB --gpus 1)
        needs {a,b,c,d},10,3,,
        same "$(logged start_s "${on[@]}")" '[0,0,10,10]'
        needs {a,b,c,d,e},10,1,3e9,
        same "$(logged start_s "${on[@]}")" '[0,0,0,0,10]'
        needs {a,b,c},10,1,,1 d,10,1,,
        same "$(logged start_s "${on[@]}")" '[0,0,10,0]'
    done
}

@test "one task passes a wide one, and free GPUs are served first" {
    needs a,10,2,, b,10,4,, {c,d,e},7,1,,
    same "$(logged start_s t --nodes 1)" '[0,10,0,20,20]'
    needs a,10,1,,1 {b,c,d},30,1,, e,10,1,,1
    same "$(logged start_s t --nodes 1 --slots 2 --gpus 1)" '[0,0,20,30,10]'
    rows job,submit_s,duration_s,gpus,priority a,0,1,1,0 b,0,1,1,2 c,0,1,1,1
    same "$(logged start_s t --nodes 1 --gpus 1)" '[2,0,1]'
}

@test "random needs on mixed nodes: every task runs, and no node is overcommitted" {
    echo '{"node": {"memory_bytes": 4000}, "racks": [{"nodes": [{"slots": 8}, {"slots": 4, "gpus": 2},
        {"slots": 6, "gpus": 3, "memory_bytes": 9000}]}]}' >cluster
    awk -v OFS=, 'BEGIN { srand(1); print "job,submit_s,duration_s,cpus,memory,gpus,priority"
        for (i = 0; i < 600; i++) { gpus = rand() < 0.4 ? 1 + int(3 * rand()) : 0
            print i, int(i / 300) * 50, int(9 * rand()), 1 + int((gpus ? 6 : 8) * rand() * rand()),
                2 + int(3998 * rand()), gpus, int(2 * rand()) } }' >t
    trace-replay convert t >tasks
    for options in '' '--net-delay 1ms --warmup' '--scheduler falcon-server' '--scheduler overbook'; do
        # shellcheck disable=SC2086 # several words
        same "$(sim .tasks t --cluster cluster --task-log log $options)" 600
        same "$(jq -sc --slurpfile tasks tasks 'map(. + ($tasks[.job | tonumber] | {memory, gpus})) | group_by(.node) |
            map(map(select(.end_s > .start_s) | [.start_s, 1, .], [.end_s, -1, .]) | sort_by(.[:2]) |
                [foreach .[] as [$at, $sign, $task] ([0, 0, 0];
                    [.[0] + $sign * $task.cpus, .[1] + $sign * $task.memory, .[2] + $sign * ($task.gpus // 0)])] |
                transpose | map(max) | .[1] |= (. / 1000 | ceil))' log)" '[[8,4,0],[4,4,2],[6,9,3]]'
    done
}

@test "without options a node fits any one task, and a batch's page draws its makespan" {
    results '{cpus: 6, gpus: 2, memory_bytes: 1e9}' 8 >out
    same "$(trace-replay sim out --nodes 2 --json 2>notes | jq -c '[.slots, .settings.gpus, (.makespan_s | round)]')" '[6,2,40]'
    has "$(cat notes)" 'nodes are taken to have 6 slots and 2 GPUs, with no limit on memory;'
    has "$(trace-replay sweep out --goal makespan=25s --html page 2>notes)" 'Use falcon on 4 nodes of 6 slots and 2 GPUs,'
    same "$(wc -l <notes)" 1
    has "$(sed -n '/<svg/,/<\/svg>/p' page)" '>makespan<'
    same "$(trace-replay sim out --memory 4G --json | jq .settings.memory_bytes)" $((4 << 30))
}

@test "needs are refused or warned of, and never ignored in silence" {
    needs a,1,8,3e9,2 b,1,1,,
    fails 2 'give at least --slots 8 --memory 2862MiB --gpus 2' trace-replay sim t --slots 4 --memory 2G --gpus 1
    fails 1 'give at least --slots 8' trace-replay sweep t --scheduler falcon --slots 4
    fails 0 'taken to have all the memory' trace-replay sim t --slots 8 --gpus 2
    fails 0 'taken to have all the memory' trace-replay sweep t --slots 8 --gpus 2
    for scheduler in sparrow centralized quincy; do
        fails 2 'falcon, falcon-server and overbook can' trace-replay sim t --slots 8 --gpus 2 --scheduler "$scheduler"
    done
    fails 2 'cannot divide' trace-replay sim t --gpus 2 --cpus split
    fails 2 '--poll is not modelled' trace-replay sim t --slots 8 --gpus 2 --poll 1ms
    fails 2 'give a unit' trace-replay sim t --memory 64
    echo '{"racks": [{"nodes": [{"slots": 8}, {"gpus": 2}]}]}' >cluster
    fails 2 'fits no node' trace-replay sim t --cluster cluster
    fails 2 'fits no node' trace-replay sim t --cluster cluster --scheduler overbook
    fails 2 'excludes --gpus' trace-replay sim t --cluster cluster --gpus 2
    rows job,submit_s,duration_s,gpus a,0,1,1
    fails 0 'GPUs are ignored' trace-replay sim t
}

@test "overbook packs tasks by their measured use" {
    results '{cpus: 4, cpu_s: 10, memory_bytes: 8e9, max_rss_bytes: (if . > 4 then 3e9 else 1e9 end)}' 8 >out
    same "$(sim .makespan_s out --nodes 1 --memory 8GB)" 80
    same "$(sim '[.makespan_s, .overload, .counters.without_usage]' out --nodes 1 --memory 8GB --scheduler overbook)" '[30,0,0]'
    same "$(sim .counters.without_usage out --scheduler overbook --usage out)" 0
}

@test "a sweep finds the nodes for a deadline, as the tasks asked and as they used" {
    results '{job: "\(. % 2)", start_s: (. % 2), cpus: 4, cpu_s: 10, max_rss_bytes: 1e6}' 240 >out
    trace-replay sweep out --goal makespan=10m --requests asked,used >answer
    has "$(cat answer)" 'requests asked: Use falcon on 4 nodes of 4 slots'
    has "$(cat answer)" 'requests used: Use falcon on 1 node of 4 slots'
    has "$(head -1 answer)" makespan
    same "$(trace-replay sweep out | jq -sc '[.[0, -1].nodes, (map(.scheduler, .overloaded) | unique)]')" '[1,240,[false,"falcon"]]'
    has "$("$ROOT/examples/size-cluster.sh" out 5m 1:9)" 'Use falcon on 8 nodes'
    fails 2 'is not a goal' trace-replay sweep out --goal makespan.p50=1h
    # No size gives a chain of tasks a slowdown of 2.
    results '{id: ., after: [. - 8 | select(. > 0)]}' 32 >chains
    has "$(trace-replay sweep chains -o runs)" 'Use falcon on 2 nodes of 4 slots, the smallest cluster in the grid that keeps response max within 44 s: it is 40 s. On 1 node it'
}

@test "a real pipeline is simulated as it ran, and sizes a larger cluster" {
    start_switch
    start_executor 4 --node a --memory 1GB --gpus 0
    start_executor 4 --node b --memory 1GB --gpus 0
    # Cpus limit the first step to two tasks at once, GPUs the second, and memory the third.
    jq -nc 'def step($name; $after): range(4) as $i | . + {id: "\($name)\($i)", after: [$after[] + "\(range(4))"]};
        {argv: ["sleep", "0.4"]} | (.memory_bytes = 600000000 | step("sum"; ["fit"])),
            (.gpus = 1 | step("fit"; ["load"])), (.cpus = 3 | step("load"; []))' >pipeline
    falcon-submit --json --tasks pipeline >out
    same "$(trace-replay stats out --strict --json | jq -c '[.tasks, .dependencies, .cpus.max, .gpus.max, .used.tasks]')" '[12,32,3,1,12]'

    # On a busy host, time may pass in which no task runs. The simulator does not model that.
    real=$(jq -s 'sort_by(.start_s) | reduce .[] as $task ({end: 0, busy: 0}; ($task.start_s + $task.run_s) as $to |
        .busy += ([$to - ([.end, $task.start_s] | max), 0] | max) | .end = ([.end, $to] | max)) | .busy' out)
    node=(--slots 4 --memory 1GB --gpus 1)
    near "$(sim .makespan_s out --nodes 2 "${node[@]}")" "$real" 0.25

    # With a node for each task of a step, each step lasts as long as its longest task.
    least=$(jq -s 'group_by(.id[:-1]) | map(map(.run_s) | max) | add + 0.001' out)
    trace-replay sweep out "${node[@]}" --json >runs
    near "$(jq -s 'map(.makespan_s) | min' runs)" "$least" 0.01
    has "$(trace-replay sweep out "${node[@]}" --goal "makespan=${least:0:8}s")" 'Use falcon on 4 nodes of 4 slots'
}
