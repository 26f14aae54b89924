#!/usr/bin/env bats
# Our forwarding tables beside those of OpenSM's own engines, on ibsim.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/a2a
load ../support/ibsim
load ../support/tables

# route_by ENGINE: leaves its tables in ./ENGINE. OpenSM falls back to minhop if ftree refuses.
route_by() {
    opensm_once -R "$1"
    cp opensm-lfts.dump "$1"
}

# survey LMC NET-FILE-ARGUMENT...: starts a fabric, and leaves ./fabric, ./ftree and ./minhop.
survey() {
    net_file "${@:2}" >net
    rm -f guid2lid
    start_fabric net "$1" -R minhop
    cp opensm-lfts.dump minhop
    route_by ftree
    ib ibnetdiscover >fabric
}

# export_tables [OPTION]...: plans ./fabric, and leaves ./plan and ./ours.
export_tables() {
    a2a-plan plan fabric "$@" -o plan
    a2a-plan export plan --as lft -o ours
}

# is_harmless TABLES: every switch reaches every LID without a credit loop, and no cable is busier
# than the busiest of ftree or of minhop.
is_harmless() {
    local most rest theirs
    read -r most rest < <(plain_score fabric "$1")
    same "$rest $(wc -l <stranded)" '0 false 0'
    same "$(scored fabric "$1")" "$most $rest"
    for engine in ftree minhop; do
        read -r theirs _ < <(scored fabric $engine)
        echo "LMC $lmc: $most flows, and $theirs by $engine"
        [ "$most" -le "$theirs" ]
    done
}

# does_no_harm LMCS NET-FILE-ARGUMENT...: with new tables as the switches have them once OpenSM has
# loaded them, and with repaired ones.
does_no_harm() {
    for each in $1; do
        survey "$each" "${@:2}"
        export_tables
        load_plan plan
        ib dump_fts >loaded
        same "$(entries loaded | sort | cksum)" "$(entries ours | sort | cksum)"
        is_harmless loaded
        export_tables --tables ftree
        is_harmless ours
        stop_simulator
    done
}

@test "score reads what each engine and each tool prints" {
    survey 2 "$ODD.ibnetdiscover"
    ib iblinkinfo >links
    for engine in minhop updn dnup dor sssp; do
        route_by $engine
        same "$engine $(scored fabric $engine)" "$engine $(plain_score fabric $engine)"
    done
    a2a-plan score fabric --tables sssp --fail 'rack _3 leaf[5]' --json -o expected
    ibroute() { for lid in $(a2a-plan topo fabric | jq '.switches[].lid'); do ib ibroute "$@" "$lid"; done; }
    in_parts() { ib dump_fts 20 30 && ib dump_fts -M && ib dump_fts 1 19 && ib dump_fts 31; }
    for tool in 'ib dump_fts' 'ib dump_fts -n' 'ib dump_fts -a' 'ib dump_fts -d' 'ib dump_lfts' ibroute 'ibroute -n' in_parts; do
        $tool >tables 2>&1
        for fabric in fabric links; do
            a2a-plan score $fabric --tables tables --fail 'rack _3 leaf[5]' --json | cmp - expected
        done
    done
}

@test "the LID of a host that joined after the dump is named" {
    net_file 2,4,8 >net
    start_fabric net 0
    tell_simulator 'Unlink "h9"'
    lacks_host() { ! ib ibnetdiscover | grep -q '"h9"'; }
    eventually lacks_host
    route_by minhop
    tell_simulator 'ReLink "h9"'
    has_host() { ! lacks_host; }
    eventually has_host
    opensm_once
    ib ibnetdiscover >fabric
    lid=$(a2a-plan topo fabric | jq '.hosts[] | select(.name == "h9") | .lid')
    fails 2 "switch 'leaf0' has no entry for LID $lid " a2a-plan plan fabric --tables minhop -o plan
    [ ! -e plan ]
}

@test "our tables do no harm on whole trees" {
    does_no_harm '0 2' 2,4,8
    does_no_harm '0 1' 3,3,4
}

@test "nor on two levels with failures" {
    does_no_harm '0 1 3' 2,4,8 --fail leaf0:spine0
    does_no_harm 0 2,8,16 --fail spine1
    does_no_harm 1 2,8,16 --fail leaf0:spine0 --fail leaf1:spine1 --fail leaf1:spine2 --fail h3
}

@test "nor on three levels with failures" {
    does_no_harm '0 2' 3,3,4 --fail leaf0:mid0 --fail 'mid1[5]'
    does_no_harm 0 3,4,8 --fail 'mid1[5]' --fail mid6
}

@test "nor on an odd fabric" {
    does_no_harm '0 2' "$ODD.ibnetdiscover"
}

@test "nor on published fabrics" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip "FALCON_TEST_DATA is not set"
    for file in "$FALCON_TEST_DATA"/fabrics/*; do
        does_no_harm 0 "$file"
    done
}

@test "nor when a few hosts take part, or their traffic is uneven" {
    survey 0 2,4,8 --fail leaf0:spine0
    lines ,h4,h5,h8 h0,9,9,9 h1,9,0,9 >matrix
    export_tables --hosts 'h[0-1],h4,h8,h12'
    is_harmless ours
    export_tables --traffic matrix
    is_harmless ours
}

@test "with --keep-tables, packets follow the plan though nothing is loaded" {
    survey 0 3,3,4 --fail 'mid1[5]'
    ib dump_fts | a2a-plan plan fabric --tables - --keep-tables -o plan
    a2a-plan check plan
    follows_plan plan
    same "$(wc -l <planned)" $((36 * 35))
    same "$(head_of .lower_bound)" "$(a2a-plan score fabric --tables ftree --json | jq .min_phases)"
}

# repairs SHAPE CABLE FLOWS: ftree's tables stay while the tree is whole. With the cable down, the
# busiest one has FLOWS, and at most 2% of the entries change.
repairs() {
    survey 0 "$1"
    grep 'ftree tables configured on all switches' opensm.log
    export_tables --tables ftree
    same "$(changed_entries ftree ours)" 0
    export_tables --tables ftree --fail "$2"
    same "$(plain_score fabric ours --fail "$2") $(wc -l <stranded)" "$3 0 false 0"
    [ "$(changed_entries ftree ours)" -le $(($(entries ftree | wc -l) / 50)) ]
    stop_simulator
}

@test "ftree's tables are repaired with few changes" {
    repairs 2,8,16 leaf3:spine2 144
    repairs 3,4,8 leaf0:mid0 168
    repairs 3,4,8 'mid31[8]' 124
}
