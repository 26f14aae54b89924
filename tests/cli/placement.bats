#!/usr/bin/env bats
# Locality, priorities and tags, on a live switch.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

# The shares of the placements since the last call, in percent: node, rack, remote.
placements() {
    falcon-swctl stats --json | jq -c '[.placed_node, .placed_rack, .placed_remote]' >>totals
    tail -n2 totals | jq -sc 'transpose | map(.[1] - .[0]) | add as $all | map(100 * . / $all)'
}

holds() {
    jq -e "$2" <<<"$1" >/dev/null || { echo "$1 fails $2" >&2 && return 1; }
}

@test "ten nodes in three racks place a tenth of the tasks on their data, and far more by locality" {
    start_switch
    for n in $(seq 0 9); do start_executor 16 --node "n$n" --rack "r$((n % 3))"; done
    awk 'BEGIN { srand(1); for (i = 0; i < 20000; i++) printf "{\"function\": \"spin:100us\", \"prefer\": \"n%d\"}\n", rand() * 10 }' >tasks
    echo '[0,0,0]' >totals
    fails 0 "the switch's policy is fifo" falcon-submit --tasks tasks
    holds "$(placements)" '(.[0] - 10 | fabs) < 1.5 and (.[1] - 24 | fabs) < 2.5 and (.[2] - 66 | fabs) < 3'
    falcon-swctl set policy=locality node-limit=3 rack-limit=9
    falcon-submit --json -k --tasks tasks >out
    shares=$(placements)
    holds "$shares" '.[0] >= 27 and .[0] + .[1] >= 66'
    on_node=$(paste <(jq -r .prefer tasks) <(jq -r .node out) | awk '$1 == $2 { n++ } END { print 100 * n / NR }')
    holds "$shares" "(.[0] - $on_node | fabs) < 1"
}

@test "a command waits for its node, and goes elsewhere when there is none" {
    start_switch
    falcon-swctl set policy=locality node-limit=5000 rack-limit=9000
    start_executor 4 --node a --rack left
    start_executor 4 --node b --rack right
    same "$(falcon-submit -j1 --json --prefer b --count 20 true | jq -r .node | uniq)" b
    same "$(falcon-submit -j1 --json --prefer x,y --prefer a --count 20 true | jq -r .node | uniq)" a
    falcon-submit --prefer gone true
    counter_reaches placed_node 40
    counter_reaches placed_remote 1
    same "$(falcon-swctl status --json | jq -c '[.policy, .node_limit, .rack_limit]')" '["locality",5000,9000]'
    fails 2 'node-limit (9001) cannot be above rack-limit (9000)' falcon-swctl set node-limit=9001
}

@test "commands and functions of a higher priority go first" {
    start_switch
    jobs=()
    for priority in 1 0 3; do
        background falcon-submit --priority "$priority" --shell "echo $priority >>order"
        jobs+=("$pid")
    done
    background falcon-submit --priority 2 --function "third-time:$PWD/order" 2>/dev/null
    jobs+=("$pid")
    eventually counter_reaches queued 4
    background falcon-exec --slots 1 --plugin "$BUILD/tests/cli/plugin.so"
    for job in "${jobs[@]}"; do finish "$job"; done
    same "$(cat order)" "$(lines 3 x1 0)"
    fails 2 'from 0 to 3' falcon-submit --priority 4 true
}

@test "a higher priority gets all of many slots that come free at once" {
    start_switch
    background falcon-submit --count 3000 touch low
    background falcon-submit --priority 3 --count 60 --function sleep:1h
    eventually counter_reaches queued 62
    background falcon-exec --slots 60
    eventually counter_reaches dispatched 60
    sleep 0.3
    [ ! -e low ]
}

@test "a task runs only where all its tags are provided" {
    start_switch
    start_executor 4 --node plain
    start_executor 4 --node half --provide gpu
    start_executor 1 --node both --provide ssd --provide gpu
    same "$(falcon-submit --json --require gpu --require ssd --count 50 true | jq -r .node | uniq)" both
    same "$(falcon-submit --json --require ssd --count 3000 --function noop | jq -r .node | uniq)" both
    same "$(falcon-submit --json --require gpu --count 300 --function sleep:1ms | jq -r .node | sort -u | xargs)" 'both half'
    fails 2 'no comma or space' falcon-submit --require gpu,ssd true
    fails 2 '--require needs a running switch' falcon-submit --local --require gpu true
    fails 1 "the task requires 'gpu'" falcon-submit --local --tasks - <<<'{"argv": ["true"], "require": "gpu"}'
}

has_lines() {
    [ "$(wc -l <"$1")" -eq "$2" ]
}

@test "tasks that no executor can take block nobody, and their submitter says why" {
    start_switch
    start_executor 2
    jq -nc '(range(400) | {argv: ["true"], require: "gpu", priority: 3}), (range(100) | {argv: ["true"]})' >tasks
    background falcon-submit --json --tasks tasks >out 2>err
    job=$pid
    eventually has_lines out 100
    same "$(falcon-submit --priority 3 echo other)" other
    eventually grep -q 'task 1 waits, as no free executor has --provide gpu' err
    background falcon-exec --provide gpu --node g
    finish "$job"
    same "$status $(tail -n400 out | jq -r .node | uniq) $(wc -l <err)" '0 g 1'
}

@test "the unplaceable tasks of a dead submitter leave the switch" {
    start_switch
    start_executor 1
    background falcon-submit --require gpu --count 9 true
    eventually counter_reaches queued 1
    kill -KILL "$pid"
    eventually counter_is queued 0
    counter_reaches returned 1
}

@test "a program for version 1 of the protocol is refused by name" {
    sed 's/0x466102/0x466101/' "$ROOT/p4/falcon.spec" >old.spec
    fails 2 'as falcon-protocol(7) says for version 2' falcon-swctl start --listen 127.0.0.1:0 --program old.spec
}

@test "the native engine runs the built-in program, and rte_swx any" {
    start_switch
    same "$(falcon-swctl status --json | jq -r .engine)" native
    falcon-swctl stop
    sed 's/repeated/refused/' "$ROOT/p4/falcon.spec" >other.spec
    fails 2 'runs only the built-in program' falcon-swctl start --engine native --program other.spec
    start_switch --engine swx
    start_executor 8
    falcon-submit --function noop --count 2000
    same "$(falcon-swctl status --json | jq -r .engine)" swx
}
