#!/usr/bin/env bats
# The real InfiniBand tools, on ibsim in a network namespace of its own.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/a2a

ib() {
    OSM_CACHE_DIR=$PWD OSM_TMP_DIR=$PWD nsenter --target "$simulator" --net timeout 60 ibsim-run "$@"
}

# start_fabric NET-FILE LMC
start_fabric() {
    unshare --net true 2>/dev/null || skip "making a network namespace takes root"
    mkfifo console
    exec {console}<>console
    background unshare --net stdbuf -oL ibsim -s "$1" <console >ibsim.log 2>&1
    simulator=$pid
    eventually grep -q 'simulator ready' ibsim.log
    lmc=$2
    ib opensm -o -l "$lmc" -f "$PWD/opensm.log" >/dev/null
}

has_cables() {
    [ "$(ib ibnetdiscover | a2a-plan topo - 2>/dev/null | jq '.links | length')" = "$1" ]
}

# change COMMAND CABLES-LEFT
change() {
    echo "$1" >&"$console"
    eventually has_cables "$2"
}

# trace_plan PLAN: loads its tables, and sees ibtracert take each flow's route, port by port.
trace_plan() {
    a2a-plan export "$1" --as lft -o lft
    ib opensm -o -e -l "$lmc" -R file -U "$PWD/lft" -f "$PWD/opensm.log" >/dev/null
    grep 'file tables configured on all switches' opensm.log
    run -1 grep ERR opensm.log
    a2a-plan export "$1" --as rank | sed 1d | jq -Rr --slurpfile plan "$1" '
        split(",") | select(.[2] != "-1" and .[0] != .[2]) | map(tonumber) as [$from, $phase, $to, $_, $lid]
        | $plan[0].topology as $t
        | reduce $t.links[$plan[0].routes[$plan[$phase + 1].route[$from]][]] as $link
            ({at: $t.hosts[$from].switch, ports: [$t.hosts[$from].adapter_port]};
             if $link.a == .at then {at: $link.b, ports: (.ports + [$link.a_port])}
             else {at: $link.a, ports: (.ports + [$link.b_port])} end)
        | "\($t.hosts[$from].lid) \($lid): \(.ports + [$t.hosts[$to].port] | join(" "))"' >planned
    cut -d: -f1 planned >pairs
    ib ibtracert --ports-file pairs | awk -F'[][]' '/^\[/ { ports = ports " " $2 } /^To/ { print ports; ports = "" }' |
        paste -d: pairs - | diff - planned
}

# An ibsim net file of a generated tree.
net_file() {
    a2a-plan topo --sft "$1" | jq -r '
        ([.links[] | [.a, .a_port, .b, .b_port]] + [.hosts[] | [.switch, .port, .name, 1]] | . + map(.[2:] + .[:2])) as $ends
        | (.switches[] | ["Switch 16", .name]), (.hosts[] | ["Hca 1", .name]) | .[1] as $node
        | "\(.[0]) \"\($node)\"", ($ends[] | select(.[0] == $node) | "[\(.[1])] \"\(.[2])\"[\(.[3])]"), ""'
}

@test "a cable fails, and the packets of the new plan go where it says" {
    net_file 2,4,8 >net
    start_fabric net 2
    ib ibnetdiscover >before
    a2a-plan plan before -o old
    change 'Unlink "leaf1"[6]' 31
    ib ibnetdiscover >after
    same "$(a2a-plan topo --diff before after)" 'leaf1[6]'
    fails 1 'no longer holds' a2a-plan check old after
    same "$(ib ibnetdiscover | planned '[.phases,.optimal]' -)" '[38,true]'
    trace_plan plan
    same "$(wc -l <planned)" $((32 * 31))
}

@test "so they do on three levels" {
    net_file 3,3,4 >net
    start_fabric net 4
    change 'Unlink "mid1"[5]' 71
    ib iblinkinfo | a2a-plan plan - -o plan
    trace_plan plan
    same "$(wc -l <planned)" $((36 * 35))
}

@test "on an odd fabric every tool shows the same, and hosts outside the plan stay reachable" {
    start_fabric "$ODD.ibnetdiscover" 2
    common='del(.. | .lmc?, .node_guid?)'
    ib ibnetdiscover | a2a-plan topo - -o topology
    for tool in 'ibnetdiscover -g' 'ibnetdiscover -p' 'ibnetdiscover -f' iblinkinfo 'iblinkinfo -l' 'iblinkinfo -p'; do
        read -ra words <<<"$tool"
        same "$(ib "${words[@]}" | a2a-plan topo - | jq -c "$common")" "$(jq -c "$common" topology)"
    done
    a2a-plan plan topology --hosts 'head,n0[1-8]' --fail-slow -o plan
    trace_plan plan
    jq -r '[.hosts[], .others[], .switches[] | .lid] | .[] as $from | (.[] | select(. != $from)) as $to | "\($from) \($to)"' topology >pairs
    same "$(ib ibtracert --ports-file pairs | grep -c ^To)" $((22 * 21))
}

replan() {
    PATH=$PWD/bin:$PATH "$ROOT/examples/replan.sh" state "$@"
}

@test "the cron example replans when it must, and only then" {
    net_file 2,4,8 >net
    start_fabric net 2
    mkdir bin
    lines '#!/bin/sh' "exec nsenter --target $simulator --net ibsim-run $(command -v ibnetdiscover)" >bin/ibnetdiscover
    chmod +x bin/ibnetdiscover
    has "$(replan)" '32 hosts in 32 phases'
    same "$(replan 2>&1 | grep -v ^ibwarn)" ''
    change 'Unlink "leaf1"[6]' 31
    has "$(replan)" 'needs what has failed'
    same "$(head_of .phases state/current/plan.jsonl) $(find state/current/ -name 'rank-*' | wc -l)" '38 32'
    change 'ReLink "leaf1"[6]' 32
    has "$(replan)" '32 hosts in 32 phases'
    echo 'leaf1[6]' >flaky
    has "$(replan '' --failures flaky)" '32 hosts in 38 phases'
    change 'Unlink "leaf1"[6]' 31
    has "$(replan '' --failures flaky 2>&1)" 'gone already'
    same "$(replan '' --failures flaky 2>&1 | grep -v ^ibwarn)" ''
    change 'ReLink "leaf1"[6]' 32
    echo 'h[0-7]' >hosts
    has "$(replan hosts --fail-slow)" '8 hosts in 8 phases'
    before=$(ls state; readlink state/current)
    lines '#!/bin/sh' "head -n 50 '$ODD.ibnetdiscover'" >bin/ibnetdiscover
    fails 2 'cut off' replan
    same "$(ls state; readlink state/current)" "$before"
}
