#!/usr/bin/env bats
# examples/replan.sh, with a real OpenSM that loads its file, on ibsim.
# shellcheck disable=SC2154 # variables set by common.bash and ibsim.bash

load ../support/common
load ../support/a2a
load ../support/ibsim

# simulate LMC: the fabric of ./net, which the script finds through ./bin.
simulate() {
    start_fabric net "$1"
    mkdir bin state
    for tool in ibnetdiscover dump_fts; do
        lines '#!/bin/sh' "exec nsenter --target $simulator --net ibsim-run $(command -v $tool) \"\$@\" 2>/dev/null" >bin/$tool
        chmod +x bin/$tool
    done
}

# An OpenSM as the script's comment has it.
start_loader() {
    : >opensm.conf
    logs 'SUBNET UP' start_opensm -R file,ftree -U "$PWD/state/current/opensm.lft"
}

replan() {
    OPENSM_PID=${opensm:-} PATH=$PWD/bin:$PATH "$ROOT/examples/replan.sh" state "$@"
}

# replans TEXT [ARGUMENT]...: the switches get the new tables, and OpenSM is left no file.
replans() {
    has "$(replan "${@:2}")" "$1"
    [ ! -e state/current/opensm.lft ]
    follows_plan state/current/plan.jsonl
    is_routed
}

@test "it replans when it must, and only then" {
    net_file 2,4,8 >net
    simulate 2
    has "$(replan)" '32 hosts in 32 phases'
    same "$(replan 2>&1)" ''
    change 'Unlink "leaf1"[6]' 31
    has "$(replan)" 'needs what has failed'
    same "$(head_of .phases state/current/plan.jsonl) $(find state/current/ -name 'rank-*' | wc -l)" '38 32'
    change 'ReLink "leaf1"[6]' 32
    has "$(replan)" '32 hosts in 32 phases'
    echo 'leaf1[6]' >flaky
    has "$(replan '' --failures flaky)" '32 hosts in 38 phases'
    change 'Unlink "leaf1"[6]' 31
    has "$(replan '' --failures flaky 2>&1)" 'gone already'
    same "$(replan '' --failures flaky 2>&1)" ''
    change 'ReLink "leaf1"[6]' 32
    echo 'h[0-7]' >hosts
    has "$(replan hosts --fail-slow)" '8 hosts in 8 phases'
    before=$(ls state; readlink state/current)
    lines '#!/bin/sh' "head -n 50 '$ODD.ibnetdiscover'" >bin/ibnetdiscover
    fails 2 'cut off' replan
    same "$(ls state; readlink state/current)" "$before"
}

@test "all are connected at once when the next cable fails or a host returns, and a run restores the plan's routes" {
    net_file 2,3,4 --fail leaf2:spine0 --fail h10 >net
    lines 'Hca 1 "h10"' >>net
    simulate 0
    start_loader
    replans '11 hosts'
    same "$(replan 2>&1)" ''
    logs 'SUBNET UP' tell_simulator 'Unlink "leaf1"[5]'
    is_connected
    replans 'needs what has failed'
    logs 'SUBNET UP' tell_simulator 'Link "leaf3"[2] "h10"[1]'
    is_connected
    replans '12 hosts'

    entries >loaded
    stop_opensm
    start_loader
    run -1 cmp loaded <(entries)
    same "$(replan 2>&1)" ''
    entries | cmp - loaded
}

@test "a host that takes no part gets its routes when it returns" {
    net_file 2,2,4 --fail leaf1:spine0 --fail h5 >net
    lines 'Hca 1 "h5"' >>net
    simulate 0
    start_loader
    echo h5 >flaky
    replans '7 hosts' '' --failures flaky
    logs 'SUBNET UP' tell_simulator 'Link "leaf2"[2] "h5"[1]'
    replans 'the fabric has changed' '' --failures flaky
}

@test "tables that were overtaken by a failure while they were loaded do not stay" {
    net_file 2,3,4 --fail leaf2:spine0 >net
    simulate 0
    start_loader
    tool=$(tail -n 1 bin/dump_fts)
    lines '#!/bin/sh' "[ ! -e state/current/opensm.lft ] || ! mkdir cut 2>/dev/null || { echo 'Unlink \"leaf1\"[6]' >console; sleep 3; }" \
        "$tool" >bin/dump_fts
    before=$(log_count "Can't open ucast dump file")
    replan
    [ -e cut ]
    eventually is_logged "Can't open ucast dump file" "$before"
    eventually is_logged 'SUBNET UP' $(($(log_count 'tables configured on all switches') - 1))
    is_connected
}

@test "with OpenSM on another host the file stays until it is loaded, and an OpenSM that does not load it is reported" {
    net_file 2,3,4 --fail leaf2:spine0 >net
    simulate 0
    has "$(replan)" 'send OpenSM SIGHUP to load state/current/opensm.lft'
    opensm_once -R file -U "$PWD/state/current/opensm.lft"
    follows_plan state/current/plan.jsonl
    same "$(replan 2>&1)" ''
    [ ! -e state/current/opensm.lft ]

    : >opensm.conf
    logs 'SUBNET UP' start_opensm -R minhop
    LOAD_SECONDS=1 fails 1 'OpenSM has not loaded' replan
    [ ! -e state/current/opensm.lft ]
}
