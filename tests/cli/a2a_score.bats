#!/usr/bin/env bats
# a2a-plan score, and the files of --tables. The samples are of SFT(2;2,3) at LMC 1, as OpenSM's
# minhop routed it on ibsim.

load ../support/common
load ../support/forms
load ../support/tables

TREE=$CLI/tables/tree
FABRIC=$TREE.ibnetdiscover

# set_port SWITCH LID PORT: rewrites tables. An empty PORT removes the entry.
set_port() {
    awk -v name="'$1'" -v lid="$(printf 0x%04x "$2")" -v port="$3" '
        /^Unicast/ { here = index($0, name) }
        here && $1 == lid { if (port == "") next; $2 = sprintf("%03d", port) } 1'
}

# without_table SWITCH
without_table() {
    awk -v name="'$1'" '/^Unicast/ { here = index($0, name) } !here'
}

# refused TEXT [OPTION]...: of the tables on stdin.
refused() {
    fails 2 "$1" a2a-plan score "$FABRIC" --tables - "${@:2}"
}

# scores EXPECTED TABLES [OPTION]...
scores() {
    same "$(scored "$FABRIC" "${@:2}")" "$1"
    same "$(plain_score "$FABRIC" "${@:2}")" "$1"
}

@test "the report, as text and as JSON" {
    same "$(a2a-plan score "$FABRIC" --tables "$TREE.opensm")" "$(lines \
        'hosts              6, with LMC 1' \
        'busiest cable      4 flows, on leaf0[3] -> spine0[1]' \
        'fewest phases      6' \
        'unreachable pairs  0' \
        'credit loop        no')"
    a2a-plan score "$FABRIC" --tables - --json -o score <"$TREE.dump_fts"
    same "$(jq -c 'del(.busiest_cable.link)' score)" "$(jq -nc '{format: "a2a-score/1", hosts: 6, lmc: 1,
        max_cable_flows: 4, busiest_cable: {from: "leaf0", from_port: 3, to: "spine0", to_port: 1}, min_phases: 6,
        unreachable_pairs: 0, unreachable_example: null, credit_loop: false, loop_cables: []}')"
}

@test "the busiest cable counts base LIDs, and the hosts that take part" {
    set_port leaf0 12 3 <"$TREE.opensm" | set_port leaf0 16 3 >tables
    scores '8 0 false' tables
    scores '2 0 false' tables --hosts h0,h2,h3
    scores '0 0 false' tables --hosts h0,h1
    set_port leaf0 11 3 <"$TREE.opensm" | set_port leaf0 15 3 >tables
    scores '4 0 false' tables
}

@test "pairs are unreachable by a dead cable, a wrong port or a circle" {
    scores '4 8 false' "$TREE.opensm" --fail leaf0:spine0
    has "$(a2a-plan score "$FABRIC" --tables "$TREE.opensm" --fail leaf0:spine0 --hosts h0,h2)" \
        "2, such as 'h2' to 'h0', whose packets are lost at 'spine0'"
    scores '4 12 false' "$TREE.opensm" --fail spine1
    set_port spine0 10 9 <"$TREE.opensm" >tables
    scores '4 4 false' tables
    set_port spine0 10 1 <"$TREE.opensm" >tables
    scores '4 4 true' tables
    set_port leaf1 10 2 <"$TREE.opensm" >tables
    scores '4 5 false' tables
    has "$(a2a-plan score "$FABRIC" --tables tables 2>&1)" "'leaf1' sends LID 10 (0x000a) to port 2, and 'h2' is on port 1"
}

@test "a credit loop among the packets of switches is named" {
    set_port spine0 9 2 <"$TREE.opensm" | set_port spine1 8 3 >tables
    scores '4 0 true' tables --hosts 'h[0-5]'
    same "$(a2a-plan score "$FABRIC" --tables tables | sed '1,/^credit loop  *yes/d' | sort | xargs)" \
        'leaf1[4] -> spine1[2] leaf2[3] -> spine0[3] spine0[2] -> leaf1[3] spine1[3] -> leaf2[4]'
}

@test "every form of the tables gives the same score" {
    bare() { sed '/^0x/s/ [:#].*//'; }
    twice() { tee first && cat first; }
    multicast() { sed '/^Unicast/i Multicast mlids [0xc000-0xc3ff] of switch Lid 1 guid 0x0000000000200000 (leaf0):\n0xc000      x x'; }
    prompts() { sed '/^Unicast/i [root@head ~]# ibroute 1'; }
    pasted() { sed 's/ /\xc2\xa0/g'; }
    labelled() { sed 's/^/ufm1: /'; }
    logged() { sed 's/^/[2026-03-01 12:00:00.123] \x1b[0m/'; }
    indented() { sed 's/^/    /'; }
    for sample in "$TREE.opensm" "$TREE.dump_fts"; do
        alike "$TEXT bare twice multicast prompts pasted labelled logged indented" "$sample" a2a-plan score "$FABRIC" --tables in --fail leaf0:spine0 --json
        cp expected "${sample##*.}"
    done
    cmp opensm dump_fts
}

@test "the LMC is taken from the tables if the fabric states none" {
    a2a-plan topo "$FABRIC" | jq 'del(.hosts[].lmc)' >topology
    same "$(a2a-plan score topology --tables "$TREE.dump_fts" --json | jq .lmc)" 1
    set_port spine1 13 '' <"$TREE.opensm" >tables
    fails 2 "'spine1' has no entry for LID 13" a2a-plan score topology --tables tables
}

@test "a missing LID or table is named" {
    set_port leaf2 6 '' <"$TREE.opensm" | refused "switch 'leaf2' has no entry for LID 6 (0x0006) of 'h1'"
    set_port spine0 13 255 <"$TREE.opensm" | refused "switch 'spine0' has no entry for LID 13 (0x000d) of 'h3'"
    set_port leaf2 8 '' <"$TREE.opensm" | refused "switch 'leaf2' has no entry for LID 8 (0x0008) of 'spine0'"
    without_table leaf1 <"$TREE.opensm" | refused "no table for switch 'leaf1' (0x0000000000200001, LID 4)"
    grep -v "'h5'" "$TREE.opensm" >tables
    refused "has no entry for LID 16 (0x0010) of 'h5'" <tables
    scores '4 0 false' tables --fail h5
    without_table spine1 <"$TREE.opensm" >tables
    scores '4 12 false' tables --fail spine1
    set_port spine0 9 '' <"$TREE.opensm" >tables
    scores '4 0 false' tables
}

@test "tables may lack the routes over a cable that has come back" {
    a2a-plan plan "$FABRIC" --fail leaf0:spine0 --lmc 0 | a2a-plan export - --as lft >tables
    for lid in 1 2 3 6 7; do set_port spine0 $lid '' <tables >next && mv next tables; done
    set_port leaf0 8 '' <tables >old
    scores '8 0 false' old
    set_port leaf1 2 3 <old | refused "switch 'spine0' has no entry for LID 2 (0x0002) of 'h0'"
}

@test "tables of another fabric are named by switch and LID" {
    sed 's/0x00000000002/0x00000000003/' "$TREE.opensm" |
        refused ":1: the fabric has no switch 0x0000000000300000 at LID 1, and that LID belongs to 'leaf0'"
    sed 's/0x00000000002/0x00000000003/' "$TREE.dump_fts" |
        refused "the fabric has no switch 0x0000000000300002, and there is no table for 'leaf0'"
    sed 's/switch Lid 4 /switch Lid 40 /' "$TREE.opensm" | refused "switch 'leaf1' has LID 40 here and LID 4 in the fabric"
    sed 's/0x0000000000100003/0x0000000000100033/' "$TREE.opensm" |
        refused ":7: switch 'leaf0' has LID 6 (0x0006) for port 0x0000000000100033, and in the fabric that LID belongs to 'h1'"
    sed 's/^0x0006/0x0106/' "$TREE.opensm" | refused "switch 'leaf0' has LID 262 (0x0106) for 'h1', which has LID 6"
    sed 's/ 001 .*/ 2/; s/ 002 .*/ 1/' "$TREE.opensm" | refused "switch 'leaf0' sends LID 2 (0x0002) to port 2, and 'h0' is on port 1; the tables are of another"
}

@test "the table of a switch that has gone gets a warning" {
    a2a-plan topo "$FABRIC" | jq 'del(.switches[] | select(.name == "spine1")) | del(.links[] | select(.a == "spine1" or .b == "spine1"))' >topology
    same "$(scored topology "$TREE.opensm" 2>warnings)" '4 12 false'
    has "$(<warnings)" 'no switch 0x0000000000200004, so it is taken to be down'
}

@test "a damaged file is refused with its line" {
    refused 'it is empty' </dev/null
    refused 'holds no unicast forwarding tables' <"$FABRIC"
    sed '5s/ 003 / 300 /' "$TREE.opensm" | refused ':5: expected a unicast LID and a port'
    sed '5s/^0x0004/0xc004/' "$TREE.opensm" | refused ':5: expected a unicast LID and a port'
    sed '1s/guid.*//' "$TREE.opensm" | refused ":1: expected a switch's GUID"
    sed '$d' "$TREE.dump_fts" | head -c -8 | refused 'cut off within this entry'
    { cat "$TREE.opensm" && set_port leaf0 10 4 <"$TREE.opensm"; } | refused "'leaf0' has port 4 for LID 10 (0x000a) here and port 3 above"
    sed '4i SubnGet(LFT) failed on switch '\''leaf2'\'' Node GUID 0x200002 SMA LID 5; MAD status 0x0 AM 0x0' "$TREE.dump_fts" |
        refused ':4: a switch did not answer'
}

@test "score needs tables, and a fabric with addresses" {
    fails 2 'name them with --tables' a2a-plan score "$FABRIC"
    fails 2 "need the GUID and LID of 'leaf0'" a2a-plan score --sft 2,2,3 --tables "$TREE.opensm"
    fails 2 'absent' a2a-plan score "$FABRIC" --tables absent
    fails 2 'stdin' a2a-plan score - --tables - <"$FABRIC"
    cp "$TREE.opensm" tables
    fails 2 'tables' a2a-plan score "$FABRIC" --tables tables -o tables
    cmp tables "$TREE.opensm"
}
