#!/usr/bin/env bats
# trace-replay place: a scheduler, applied once to a snapshot.
# shellcheck disable=SC2016,SC2154 # jq's variables, and those set by common.bash

load ../support/common

PLACERS=(coarse delay greedy muse overbook quincy thermal-energy thermal-lp thermal-outlet thermal-uniform)
EXAMPLE=$ROOT/examples/snapshot.json

# placed FILTER ARGUMENT...: what jq makes of the document, whether or not tasks were left.
placed() {
    local status=0
    trace-replay place --json "${@:2}" >document 2>warnings || status=$?
    ((status < 2)) && jq -c "$1" document || echo "failed in $BASHPID: $(cat warnings)"
}

# snapshot EXPRESSION: what jq makes of it, in the file s.
snapshot() {
    jq -n "$1" >s
}

# refused TEXT CHANGE: the example, with that change by jq, is bad input.
refused() {
    jq "$2" "$EXAMPLE" >s
    fails 2 "$1" trace-replay place s
    same "$(printed)" ''
}

@test "the example's tasks go to their data, or to its rack, with only the submitter's keys" {
    for file in "$EXAMPLE" "$ROOT/tests/cli/stored/snapshot-1.json"; do
        same "$(trace-replay place "$file" 2>&1)" "$(lines \
            '{"argv":["echo","index","3"],"prefer":"birch"}' \
            '{"argv":["echo","scan","1"],"prefer":"cedar"}' \
            '{"shell":"echo scan 2","timeout_s":60,"prefer":"birch"}')"
    done
    same "$(trace-replay place "$EXAMPLE" | falcon-submit -k --tasks - 2>/dev/null)" "$(lines 'index 3' 'scan 1' 'scan 2')"
}

@test "the document has each task's place, and the figures that follow" {
    same "$(placed '[.format, .scheduler, .nodes, (.placed[] | [.name, .node, .locality])]' "$EXAMPLE")" \
        '["trace-placement/1","quincy",4,["index/3","birch","rack"],["scan/1","cedar","node"],["scan/2","birch","node"]]'
    same "$(jq -c '[.power_w, .cross_rack_bytes, (.locality.node * 3 | round), .unplaced, .kill, .wake, .sleep]' document)" '[680,0,2,[],[],[],[]]'
    snapshot '{cluster: {supply_c: 10, recirculation_c_per_w: [[0, 0.01], [0.02, 0]], node: {slots: 1}, racks: [{nodes: 1}, {nodes: 1}]},
               running: [{node: "n0", prefer: "n1", input_bytes: 5}], waiting: [{prefer: "n0", input_bytes: 700}]}'
    same "$(placed '[.power_w, .peak_inlet_c, .cross_rack_bytes, .locality.remote]' s --scheduler greedy)" '[500,15,700,1]'
}

@test "tasks run on a live switch where they were placed" {
    start_switch
    falcon-swctl set policy=locality node-limit=50000 rack-limit=60000
    for node in ash birch cedar; do start_executor 4 --node "$node" --rack "$node"; done
    snapshot '{cluster: {racks: [{nodes: ["ash", "birch"]}, {nodes: ["cedar"]}]}, running: [range(4) | {node: "ash"}],
               waiting: [range(8) | {argv: ["true"], prefer: (if . % 2 == 0 then "ash" else "cedar" end), input_bytes: 1e6, waited_s: 9}]}'
    trace-replay place s | falcon-submit -k --json --tasks - >out
    same "$(jq -r .node out | xargs)" 'birch cedar birch cedar birch cedar birch cedar'
}

@test "every scheduler accounts for each task, and overfills no node" {
    fails 2 "can place: $(lines "${PLACERS[@]}" | paste -sd, | sed 's/,/, /g')" trace-replay place "$EXAMPLE" --scheduler sparrow
    snapshot '{cluster: {node: {slots: 2, memory_bytes: 100}, racks: [{nodes: 3}, {nodes: 3}]}, asleep: ["n5"],
               running: [range(3) | {job: "old", node: "n\(.)", memory: 60, ran_s: 50}],
               waiting: [range(30) | {job: (. % 3), memory: (20 + . % 2 * 30), prefer: "n\(. % 6)", input_bytes: 1e6, waited_s: .}]}'
    for scheduler in "${PLACERS[@]}"; do
        echo "$scheduler"
        same "$(placed '[.placed[], .unplaced[] | .name] | [length, (unique | length)]' s --scheduler "$scheduler")" '[30,30]'
        jq -e --slurpfile s s '(.placed | length > 0) and .kill == [] and (["n5"] - .wake + .sleep) as $asleep |
            [$s[0].running[], (.placed[] | .given + {node})] | group_by(.node) |
            all(length <= 2 and (map(.memory) | add) <= 100 and (.[0].node | IN($asleep[]) | not))' document
        same "$(placed . s --scheduler "$scheduler")" "$(placed . s --scheduler "$scheduler")"
        same "$(placed '.placed != []' "$EXAMPLE" --scheduler "$scheduler")" true
    done
}

@test "the part that can be placed is given, and the rest is named with its reason" {
    snapshot '{cluster: {node: {slots: 1, memory_bytes: 100}, racks: [{nodes: ["a"]}, {nodes: ["b"], memory_bytes: 50}]}, asleep: ["b"],
               waiting: [{task: "huge", memory: 101}, {task: "first", waited_s: 9}, {job: "j", task: "big", memory: 80}, {job: "j", prefer: "b"}] |
                        map(.shell = "echo \(.task)")}'
    fails 1 'greedy placed 1 of 4 tasks' trace-replay place s --scheduler greedy --rest rest
    same "$(printed)" '{"shell":"echo first","prefer":"a"}'
    same "$(head -n3 "$BATS_TEST_TMPDIR/stderr")" "$(lines \
        'trace-replay: huge is not placed: it fits no node' \
        'trace-replay: j/big is not placed: there is no room' \
        'trace-replay: j (waiting[3]) is not placed: there is no room on the nodes that are awake')"
    same "$(cat rest)" "$(jq -c '.waiting | del(.[1])[]' s)"
    same "$(placed '[.unplaced[].reason]' s --scheduler greedy)" '["fits-no-node","no-room","asleep"]'
    same "$(jq -c '[.unplaced[].given]' document)" "$(jq -c '.waiting | del(.[1])' s)"
    snapshot '{waiting: [range(3) | {job: "j"}]}'
    same "$(placed '[.unplaced[].reason]' s --scheduler coarse --job-nodes 2 --slots 1)" '["held"]'
}

@test "kills are told, and the killed wait among the rest" {
    snapshot '{running: [{job: "hog", task: "old", node: "n0", ran_s: 900}, {job: "hog", task: "new", node: "n1", ran_s: 7, shell: "again"}],
               waiting: [{job: "meek", shell: "turn", waited_s: 5}]}'
    for scheduler in greedy quincy; do
        fails 1 'kill hog/new on n1' trace-replay place s --nodes 2 --slots 1 --scheduler "$scheduler" --fair --preempt --rest rest
        same "$(printed) $(cat rest)" '{"shell":"turn","prefer":"n1"} {"job":"hog","task":"new","shell":"again"}'
        same "$(placed '[.kill, .unplaced]' s --nodes 2 --slots 1 --scheduler "$scheduler" --fair --preempt)" \
            '[[{"name":"hog/new","node":"n1","lost_s":7}],[{"name":"hog/new","reason":"killed","given":{"job":"hog","task":"new","shell":"again"}}]]'
    done
}

@test "wake-ups and sleeps are told" {
    snapshot '{asleep: ["n0", "n1"], waiting: [{function: "noop"}]}'
    fails 0 'wake n0' trace-replay place s --nodes 2 --scheduler muse
    same "$(printed)" '{"function":"noop","prefer":"n0"}'
    snapshot '{running: [{node: "n1"}]}'
    fails 0 'put n0 to sleep' trace-replay place s --nodes 2 --scheduler muse
    same "$(placed '[.wake, .sleep, .power_w]' s --nodes 2 --scheduler muse)" '[[],["n0"],142.5]'
}

@test "a task of several cpus takes as many slots, and none if it must wait" {
    snapshot '{running: [{node: "n0", cpus: 2}], waiting: [{cpus: 3, waited_s: 1}, {cpus: 4}]}'
    same "$(placed '[(.placed[].slots | length), .unplaced[].reason, .power_w]' s --nodes 2 --scheduler coarse)" '[3,"no-room",387.5]'
    same "$(placed '[(.placed | length), .power_w]' s --nodes 2 --cpus one)" '[2,312.5]'
    snapshot '{running: [{node: "n0", cpus: 3}], waiting: [{cpus: 2}, {}, {}]}'
    for scheduler in delay greedy quincy; do
        same "$(placed '[.placed[].node, .unplaced[].reason]' s --nodes 1 --scheduler "$scheduler")" '["n0","several-cpus","no-room"]'
    done
    fails 2 'running[0]: quincy cannot preempt among tasks of several cpus' trace-replay place s --json --preempt
}

@test "plain lines of tasks are placed on a cluster from a file or from options" {
    lines '{"argv":["a"],"prefer":"n2","input_bytes":9e9,"env":{"K":"v"},"priority":3,"require":"gpu","cwd":null}' '' >tasks
    same "$(gzip <tasks | trace-replay place - --nodes 3)" '{"argv":["a"],"env":{"K":"v"},"priority":3,"require":"gpu","prefer":"n2"}'
    same "$(placed '[.placed[].node]' - --cluster "$ROOT/examples/cluster.json" <<<'{"memory":100e9}')" '["large"]'
    same "$(trace-replay place /dev/null 2>&1)" ''
    fails 2 "tasks: line 1: prefer: there is no node 'n2'; they are n0 to n1" trace-replay place tasks --nodes 2
    echo '{"argv":' >>tasks
    fails 2 'tasks: line 3: bad JSON' trace-replay place tasks
}

@test "a task keeps the file that is its stdin" {
    echo text >in
    same "$(trace-replay place - --nodes 2 <<<'{"argv":["cat"],"stdin":"in"}' | falcon-submit --tasks -)" text
}

@test "bad input is named" {
    refused "s: waiting[1]: scan/1: prefer: there is no node 'ceder'; the nearest names are 'cedar'" '.waiting[1].prefer = "ceder"'
    refused "s: asleep: there is no node 'n3'" '.asleep = ["n3"]'
    refused 's: running[0]: index/1: node: expected the name of a node' 'del(.running[0].node)'
    refused 's: running[0]: index/1: it runs on dogwood, which is asleep' '.running[0].node = "dogwood"'
    refused 's: running[2]: with it, the tasks on ash take 3 slots, and that has 2' '.running += [{node: "ash"}]'
    refused 'the tasks on ash take 17000000000 bytes, and that has 16000000000' '.running[1].memory = 11e9'
    refused "s: 'wating' is not one of" '.wating = []'
    refused "s: waiting[2]: scan/2: 'ran_s' is not one of" '.waiting[2].ran_s = 1'
    refused 's: waiting[0]: index/3: waited_s must be a number from 0' '.waiting[0].waited_s = -1'
    refused 's: waiting must be a list' '.waiting = {}'
    refused 's: waiting[0]: it must be an object' '.waiting = ["true"]'
    refused 's: waiting[0]: index/3: "argv": item 2 is not a string' '.waiting[0].argv = ["sleep", 1]'
    refused 's: index/3: a task to submit needs argv, shell or function' 'del(.waiting[0].argv)'
    refused 's: cluster: recirculation_c_per_w: it has 1 rows, and there are 4 nodes' '.cluster.recirculation_c_per_w = [[0]]'
    refused 'this version reads trace-snapshot/1' '.format = "trace-snapshot/2"'
    fails 2 'excludes --nodes' trace-replay place "$EXAMPLE" --nodes 9
    fails 2 'excludes --cluster' trace-replay place "$EXAMPLE" --cluster "$ROOT/examples/cluster.json"
    fails 2 'delay cannot take --preempt' trace-replay place "$EXAMPLE" --scheduler delay --preempt
    fails 2 warmup trace-replay place "$EXAMPLE" --warmup
    fails 2 'needs one snapshot' trace-replay place
}

@test "an output is replaced whole, and is never an input" {
    cp "$EXAMPLE" s
    cp "$ROOT/examples/cluster.json" c
    echo old >out
    fails 2 'excludes --nodes' trace-replay place s --nodes 1 -o out --rest rest
    same "$(cat out) $(echo *)" 'old c out s'
    same "$(trace-replay place s -o out)$(cat out)" "$(trace-replay place s)"
    fails 2 './s is the input too' trace-replay place s -o ./s
    # shellcheck disable=SC2094 # the mistake that is tested
    fails 2 's is the input too' trace-replay place - --rest s <s
    fails 2 'c is an input too' trace-replay place /dev/null --cluster c -o c
    fails 2 'one file' trace-replay place s -o new --rest ./new
    fails 2 'one file' trace-replay place s --rest -
    fails 3 'No space left' trace-replay place s -o /dev/full
    cmp s "$EXAMPLE"
}

@test "data of no stated size is worth neither a kill nor a long wait" {
    snapshot '{running: [{node: "n0", ran_s: 60, prefer: "n1"}]}'
    same "$(placed .kill s --nodes 2 --preempt)" '[]'
    snapshot '{running: [{node: "n1"}], waiting: [{task: "old", waited_s: 60, prefer: "n1"}, {task: "new"}]}'
    same "$(placed '[.placed[].name]' s --nodes 2 --slots 1)" '["old"]'
}

@test "a command is never spread over nodes, nor a spread task killed in part" {
    snapshot '{waiting: [{shell: "a", cpus: 4}, {shell: "b", cpus: 5}]}'
    same "$(placed '[.unplaced[].reason]' s --scheduler thermal-uniform)" '["several-cpus","fits-no-node"]'
    same "$(placed '[.unplaced[].reason]' s --scheduler overbook)" '["fits-no-node"]'
    snapshot '{running: [{job: "x", task: 1, node: ("n0", "n1")}]}'
    fails 2 'x/1 runs in several parts' trace-replay place s --nodes 2 --scheduler muse --power-cap 300
    fails 2 '--tolerance is for --scheduler overbook' trace-replay place s --tolerance 5%
}

@test "a task's numbers come out with all their digits" {
    task='{"shell":"x","timeout_s":86400.000001,"input_bytes":1234567890123.0,"cpus":0.30000000000000004,"memory":0.1}'
    lines "$task" "$task" >s
    fails 1 'placed 1 of 2' trace-replay place s --nodes 1 --slots 1 --rest rest
    same "$(printed)" '{"shell":"x","timeout_s":86400.000001,"prefer":"n0"}'
    same "$(<rest)" "$task"
    has "$(trace-replay place s --json)" "\"given\":$task"
}

@test "names stay text" {
    snapshot '"$(x);<\"\u001b[2J\n" as $name | {cluster: {racks: [{nodes: [$name], slots: 1}]}, asleep: [$name],
        waiting: [{job: $name, task: 1, argv: [$name]}, {job: $name, task: 2, shell: "x"}]}'
    fails 1 'wake $(x);<"?[2J?' trace-replay place s --scheduler thermal-energy
    has "$(<"$BATS_TEST_TMPDIR/stderr")" '$(x);<"?[2J?/2 is not placed'
    same "$(printed)" '{"argv":["$(x);<\"\u001B[2J\n"],"prefer":"$(x);<\"\u001B[2J\n"}'
}
