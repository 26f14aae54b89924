#!/usr/bin/env bats
# Published dumps of real fabrics, from the folder that FALCON_TEST_DATA names.

load ../support/common
load ../support/a2a

# real FILE EXPECTED: its hosts, leaves, switches, cables and phases, and whether that is optimal, on any routes.
# At LMC 0 it must be within 10% of that.
real() {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip "FALCON_TEST_DATA is not set"
    same "$(planned '[(.topology | .hosts, (.switches | map(select(.level == 1))), .switches, .links | length), .phases, .optimal]' \
        "$FALCON_TEST_DATA/fabrics/$1" --lmc any)" "$2"
    local any
    any=$(head_of .phases)
    [ "$(planned .phases "$FALCON_TEST_DATA/fabrics/$1" --lmc 0)" -le $((any * 11 / 10)) ]
}

# harmless FILE: the tables of ./plan reach every host, and have no credit loop.
harmless() {
    a2a-plan export plan --as lft -o lft
    same "$(a2a-plan score "$FALCON_TEST_DATA/fabrics/$1" --tables lft --json | jq -c '[.unreachable_pairs, .credit_loop]')" '[0,false]'
}

@test "ibnetdiscover of a fabric with aggregation nodes and missing cables" {
    real topograph.ibnetdiscover '[542,31,40,532,629,true]'
    same "$(head_of '.topology.others | map(select(.service)) | length')" 40
    harmless topograph.ibnetdiscover
    a2a-plan plan "$FALCON_TEST_DATA/fabrics/topograph.ibnetdiscover" --from plan | a2a-plan export - --as lft | cmp - lft
}

@test "ibnetdiscover -p of a chassis switch" {
    real avakas.ibnetdiscover-p '[281,16,25,288,281,true]'
    harmless avakas.ibnetdiscover-p
}

@test "ibnetdiscover of a fabric with hosts on a spine" {
    real loginoff.ibnetdiscover '[145,6,8,47,415,true]'
    harmless loginoff.ibnetdiscover
    same "$(head_of '.topology | [(.switches[] | select(.level == 2).name) == .hosts[].switch] | indices(true) | length')" 3
}

@test "a topology.conf whose root and children list each other" {
    real azure-sharp.topology.conf '[128,40,49,48,1792,false]'
}

@test "a small topology.conf" {
    real tara.topology.conf '[10,4,5,4,24,false]'
}
