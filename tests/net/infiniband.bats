#!/usr/bin/env bats
# The real InfiniBand tools, on ibsim in a network namespace of its own.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/a2a
load ../support/ibsim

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
