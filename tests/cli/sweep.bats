#!/usr/bin/env bats
# trace-replay sweep: the grid, its workers, and resuming.
# shellcheck disable=SC2154 # background and run set $pid and $stderr

load ../support/common

# Four tasks of 10 s, which all overlap.
make_trace() {
    lines job,submit_s,duration_s a,0,10 b,0,10 c,1,10 d,2,10 >"${1:-four.csv}"
}

sweep_four() {
    trace-replay sweep four.csv --scheduler falcon --slots 1 "$@"
}

# each FILTER: of the results on stdin, on one line.
each() {
    jq -r "$1" | paste -sd ' '
}

# The first run ends at once, and the second takes minutes. Leaves the sweep in $pid, and its worker
# in $worker.
start_slow_sweep() {
    background trace-replay sweep --scheduler falcon --duration 1ms --load 0.5 --tasks 10,1G -j 1 \
        -o out "$@" 2>stderr
    eventually test -s out.part
    eventually pgrep -P "$pid"
    worker=$(pgrep -P "$pid")
}

@test "lists, ranges, flags and repeated options make a grid, in order" {
    make_trace
    same "$(sweep_four --nodes 1:4 | each .wait_s.max)" '28 9 8 0'
    same "$(sweep_four --nodes 9,2:16:x2 --nodes 4,30:50:10 | each .nodes)" '9 2 4 8 16 30 40 50'
    same "$(sweep_four --nodes 1 --net-delay 0:1ms:500us | each .settings.net_delay_s)" 'null 0.0005 0.001'
    same "$(sweep_four --load 0.1:0.3:0.1 | each .settings.load)" '0.1 0.2 0.3'
    same "$(sweep_four --nodes 1,2 --warmup no,yes | each '"\(.nodes):\(.settings.warmup)"')" \
        '1:null 1:true 2:null 2:true'
    same "$(trace-replay sweep --warmup four.csv --scheduler falcon --nodes 1 | each .settings.warmup)" true
}

@test "the generator's options and the seed are axes too" {
    same "$(trace-replay sweep --scheduler falcon --nodes 9 --tasks 5 --rate 1 --seed 1:2 \
        --duration 1ms,3ms --duration 2ms | each '"\(.trace_options.duration)/\(.seed)"')" \
        '1ms,3ms/1 1ms,3ms/2 2ms/1 2ms/2'
}

@test "any number of workers gives the same bytes" {
    grid=(--tasks '5000,10' --duration exp:1ms --load '0.5,0.9' --objects 50)
    trace-replay sweep "${grid[@]}" -j 1 --json --html one.html >one
    trace-replay sweep "${grid[@]}" -j 7 -o seven --html seven.html >/dev/null
    cmp one seven
    cmp one.html seven.html
    [ ! -e seven.part ]
}

@test "the commands give what the sweep does, whatever the trace is called" {
    name="-it's \$(a) \"trace\""
    make_trace "./$name"
    grid=(--scheduler 'sparrow,centralized' --steal 'no,yes' --head '3,4' --seed 5 -- "$name")
    trace-replay sweep "${grid[@]}" | jq -c 'del(.id)' >direct
    trace-replay sweep --commands "${grid[@]}" | sh | jq -c . >spread
    [ "$(wc -l <direct)" -ge 12 ]
    cmp direct spread
    fails 2 'each trace in a file' trace-replay sweep - --commands
    make_trace $'two\nlines'
    fails 2 'holds a newline' trace-replay sweep $'two\nlines' --commands
}

@test "alone, a trace gets every scheduler that can run it, on clusters that hold its widest task" {
    lines job,submit_s,duration_s,cpus a,0,10,12 b,1,10,8 c,100,1,1 >wide.csv
    run --separate-stderr -0 trace-replay sweep wide.csv --html page.html -o out --goal wait=1s
    [[ $stderr == *'wide.csv: left out: '*'r2p2, '*' and sparrow cannot run a task of several cpus'* ]]
    has "$stderr" '--cpus split'
    same "$(grep -c 'sparrow cannot' <<<"$stderr")" 1
    has "$(cat page.html)" 'sparrow cannot'
    same "$(jq 'select(.scheduler == "falcon")' out | each .nodes)" '3 4 5 6 7'
    same "$(trace-replay sweep wide.csv --scheduler falcon | each .nodes)" '3 4 5 7 10'
    has "$(grep '^Use' <<<"$output")" 'on 5 nodes of 4 slots'
    has "$(trace-replay sweep wide.csv --cpus split | each .scheduler)" sparrow
    fails 1 'nothing is left to run' trace-replay sweep wide.csv --nodes 1,2
}

@test "the parts of --map are one value, and each partition of a list has its own runs" {
    lines made,took,cores,queue 0,10,2,a 5,10,2,a 9,1,1,b >table.csv
    grid=(table.csv --map 'submit_s=made:s,duration_s=took:min' --map cpus=cores --map partition=queue
        --partition 'a,b' --scheduler falcon --nodes 1 --slots 2)
    trace-replay sweep "${grid[@]}" | jq -c 'del(.id)' >direct
    same "$(each '"\(.trace_options.partition):\(.makespan_s)"' <direct)" 'a:1200 b:60'
    trace-replay sweep "${grid[@]}" --commands | sh | jq -c . | cmp - direct
}

@test "stdin is read once for all runs" {
    make_trace
    same "$(gzip <four.csv | trace-replay sweep - --scheduler falcon --nodes 1,2 --slots 1 --seed 1,2 |
        each .wait_s.max)" '28 9 28 9'
    fails 2 'stdin can be read in one way only' trace-replay sweep - --head 1,2 <four.csv
    fails 2 'can be read in one way only' trace-replay sweep <(cat four.csv) --head 1,2
}

@test "--resume runs only what is missing, and drops a torn line" {
    make_trace
    sweep_four --nodes 1:4 >whole
    { sed -n '3s/"tasks":4/"tasks":77/p' whole && head -c 100 whole; } >out
    { sed -n '2s/"tasks":4/"tasks":88/p' whole && head -c 7 whole; } >out.part
    fails 0 'out:2: dropped a result that was cut short' sweep_four --nodes 1:4 -o out --resume
    same "$(each .tasks <out)" '4 88 77 4'
    [ ! -e out.part ]
    sweep_four --nodes 1:4 -o out >/dev/null
    cmp out whole
}

@test "--resume keeps the results of another grid, and sets aside those of a changed trace" {
    make_trace
    sweep_four --nodes 1,2 -o out --resume >/dev/null
    fails 0 'kept 2 results from outside this grid' sweep_four --nodes 2 --net-delay 1 -o out --resume
    same "$(each .wait_s.max <out)" '28 9 13'
    cp out before
    sed -i s/a,0,10/a,0,11/ four.csv
    fails 0 'or this program has changed; moved 3' sweep_four --nodes 1 -o out --resume
    same "$(each .wait_s.max <out)" 29
    cmp out.old before
}

@test "--resume runs the results of version 0.1.0 again, and sets those aside" {
    make_trace
    cp "$ROOT/tests/cli/stored/results-1-four.jsonl" out
    fails 0 'moved 1 of its results' sweep_four --nodes 1 -o out --resume
    cmp out.old "$ROOT/tests/cli/stored/results-1-four.jsonl"
    same "$(each .makespan_s <out)" "$(each .makespan_s <out.old)"
}

@test "--resume sees a change in a file of delays" {
    grid=(--scheduler falcon --nodes 1 --tasks 1 --duration 1 --rate 1 --objects 1 --storage file:delays)
    echo 1s >delays
    trace-replay sweep "${grid[@]}" -o out >/dev/null
    echo 2s >delays
    same "$(trace-replay sweep "${grid[@]}" -o out --resume --json | each .slowdown.max)" 3
    fails 2 'delays is an input' trace-replay sweep "${grid[@]}" -o delays
}

@test "files that are not a sweep's own are left alone" {
    make_trace
    printf 'my notes' >notes
    fails 2 'notes:1: bad JSON' sweep_four -o notes --resume
    cp notes out.part
    fails 2 'out.part:1: bad JSON' sweep_four -o out
    fails 2 'is an input' sweep_four --html ./four.csv
    same "$(cat notes out.part)" 'my notesmy notes'
    same "$(echo *)" 'four.csv notes out.part'
}

@test "a signal ends the workers, and what was finished is kept" {
    echo old >out
    for signal in TERM KILL; do
        rm -f out.part
        start_slow_sweep
        fails 3 'another sweep is writing it' trace-replay sweep --tasks 1 --duration 1 --rate 1 -o out
        kill -"$signal" "$pid"
        finish "$pid"
        same "$(kill -l "$status")" "$signal"
        eventually is_gone "$worker"
    done
    same "$(cat out)" old
    rm out
    sed -i 's/"tasks":10,/"tasks":77,/' out.part
    same "$(trace-replay sweep --scheduler falcon --duration 1ms --load 0.5 --tasks 10,20 -o out \
        --resume --json | each .tasks)" '77 20'
}

@test "a worker's death is reported with its command, and the other runs go on" {
    start_slow_sweep --tasks 20
    kill -KILL "$worker"
    finish "$pid"
    same "$status" 3
    has "$(cat stderr)" 'died of signal 9'
    has "$(cat stderr)" 'trace-replay sim --tasks 1G'
    has "$(cat stderr)" '1 of 3 runs failed'
    same "$(each .tasks <out.part)" '10 20'
    [ ! -e out ]
}

@test "a terminal gets a table, and the progress of the whole sweep alone" {
    make_trace
    has "$(script -qec 'trace-replay sweep four.csv' /dev/null)" 'The best of each'
    TERM=xterm script -qc 'timeout --foreground 1.2 trace-replay sweep --scheduler falcon --duration 1ms --rate 1k \
        --nodes 1 --tasks 1G --warmup' /dev/null >screen
    run -1 grep 'warming up' screen
}

@test "bad usage is refused before anything runs" {
    make_trace
    fails 2 "--nodes: 'x' is not a whole number" sweep_four --nodes 1,x
    fails 2 "'9:1': a range must rise" sweep_four --nodes 9:1
    fails 2 'it needs a step' sweep_four --load 0.1:0.9
    fails 2 "'maybe' is not yes or no" sweep_four --warmup=yes,maybe
    fails 2 'over 100000 runs' sweep_four --nodes 1:1000 --seed 1:1000
    fails 2 '--resume needs -o FILE' sweep_four --resume
    fails 2 'it excludes --nodes' sweep_four --nodes 2 --utilization 0.5
    fails 2 '--storage: ' sweep_four --storage soon
    fails 2 missing.csv sweep_four missing.csv
    same "$(printed)" ''
    fails 3 'cannot write no/page.html' sweep_four --html no/page.html --json
    same "$(printed)" ''
    fails 3 'cannot write to stdout' sh -c 'trace-replay sweep four.csv >/dev/full'
}

@test "a real batch log is answered by one command" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip 'FALCON_TEST_DATA is not set'
    trace-replay sweep "$FALCON_TEST_DATA/traces/nasa-ipsc.swf.gz" --html page.html -o out >table
    has "$(tail -n 1 table)" 'Use '
    same "$(jq -sc '[(map(.nodes * .slots) | min), (map(.tasks) | unique)]' out)" '[128,[18239]]'
}

@test "an answer holds for each trace and each assumption, and names what was really run" {
    make_trace
    lines job,submit_s,duration_s,cpus a,0,1,2 b,9,1,2 >wide.csv
    fails 1 '' sweep_four wide.csv --nodes 2 --goal wait=1s
    has "$(printed)" 'wide.csv: Use falcon'
    has "$(printed)" 'four.csv: Nothing tried'
    said=$(trace-replay sweep four.csv wide.csv --scheduler falcon,sparrow --nodes 1 --slots 4 --load 0.01,0.02 --goal wait=1s)
    has "$said" 'Use falcon at load 2%'
    [[ $said != *'by sparrow'* ]]
    same "$(trace-replay sweep wide.csv --scheduler falcon --cpus gang,one --goal wait=1s | grep -c 'Use falcon')" 2
    has "$(trace-replay sweep wide.csv --scheduler falcon --utilization 0.5,0.9 --goal wait=1s)" 'utilization 90% (which came out as 10%)'
    has "$(trace-replay sweep four.csv --scheduler falcon --nodes 1 --slots 2,4,8 --goal wait=1s)" 'on 1 node of 4 slots'
    fails 2 'two outputs' sweep_four --html page -o ./page
}

@test "the sizes that are tried allow for storage delays" {
    # Each task holds its slot for a second, nearly all of it to read. So 100 are busy at once.
    trace-replay gen --tasks 2000 --duration 1ms --rate 100 --objects 1M --zipf 0 >reads
    has "$(trace-replay sweep reads --scheduler falcon --slots 1 --storage 1s --goal wait=1ms)" 'Use falcon on 1'
    same "$(trace-replay sweep reads --scheduler falcon --slots 1 --storage 1s --storage 1ms --json |
        jq -sc 'group_by(.settings.storage) | map(map(.nodes) | max > 100)')" '[false,true]'
}

@test "a path with a colon is no range, and its command is quoted" {
    make_trace
    echo '{"racks": [{"nodes": 3}]}' >"12:30 \$(x);'.json"
    trace-replay sweep four.csv --scheduler falcon --cluster 12:30* --commands >commands
    same "$(sh commands | each '.settings.cluster, .nodes')" "12:30 \$(x);'.json 3"
}

@test "--resume refuses a result with a NUL, and does not cut it short" {
    make_trace
    sweep_four --nodes 1 | sed 's/"tasks":4/&\x00/' | tee before >out
    fails 2 'out:1: a NUL byte' sweep_four --nodes 1,2 -o out --resume
    cmp out before
}

@test "an option multiplies the runs, and is recorded, only for the schedulers that use it" {
    make_trace
    grid=(four.csv --nodes 2 --scheduler 'falcon,sparrow,centralized' --probes '3,4' --steal)
    trace-replay sweep "${grid[@]}" -o out >table
    same "$(each '"\(.scheduler):\(.settings)"' <out)" \
        'falcon:{} sparrow:{"probes":3} sparrow:{"probes":4} centralized:{"steal":true}'
    same "$(awk 'NR > 1 && NR < 6 { print $2 }' table | xargs)" '- 3 4 -'
    same "$(trace-replay sweep "${grid[@]}" --commands | sh | jq -c .)" "$(jq -c 'del(.id)' out)"
    fails 2 '--probes is for --scheduler racksched and sparrow' sweep_four --probes 3
    fails 2 'cannot take --fair; greedy and quincy can' trace-replay sweep four.csv --fair no,yes
}

@test "a scheduler that takes no --usage is compared with one that does, and one without a cap is not" {
    make_trace
    answers() { trace-replay sweep four.csv --nodes 2 "$@" | trace-replay report --json | jq -c '[.advice[].best | length]'; }
    same "$(answers --scheduler greedy,overbook --usage "$ROOT/examples/usage.json")" '[2]'
    same "$(answers --scheduler greedy,muse --power-cap 900)" '[1,1]'
}

@test "--resume knows the ids of stored results" {
    make_trace
    echo '{"racks": [{"nodes": 2}]}' >c
    echo 1ms >delays
    echo '{"default": {"cpus": 0.5}}' >u
    same "$(trace-replay sweep four.csv --head 3 --scheduler overbook --cluster c --storage file:delays --usage u \
        --fit worst --epoch 1s | each '.id | .[:16] + .[33:]')" 8bae87cfc4d019bc-b411887a720509a4
}

@test "--help gives the default of -j" {
    trace-replay sweep --help | grep -e '--jobs .*one for each core'
}
