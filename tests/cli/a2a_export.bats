#!/usr/bin/env bats
# What a plan is turned into, and the example that carries one out.

load ../support/common
load ../support/a2a

@test "CSV has a row for each flow, with its path" {
    a2a-plan topo --sft 2,2,2 --fail leaf0:spine0 | jq '.hosts[0].name = "a,\"b\""' | a2a-plan plan - -o plan
    a2a-plan export plan --as csv -o csv
    same "$(head -n1 csv) $(wc -l <csv)" 'phase,src,dst,src_name,dst_name,links,path 17'
    phase=$(jq 'select(.to[0] == 3).phase' plan)
    grep -Fx "$phase"',0,3,"a,""b""",h3,1 3,leaf0[4] > spine1[2] > leaf1' csv
    grep -E '^[0-9]+,2,3,h2,h3,,leaf1$' csv
}

@test "no name in CSV can become a formula, and --hosts reads such a cell back" {
    a2a-plan topo --sft 2,2,2 | sed 's/"h0"/"=1+1"/; s/"leaf0"/"@leaf"/g' >json
    a2a-plan plan json | a2a-plan export - --as csv | grep '^[0-9]*,0,0,' | cut -d, -f4- >row
    same "$(cat row)" "\"'=1+1\",\"'=1+1\",,\"'@leaf\""
    same "$(cut -d, -f1 row | a2a-plan topo json --hosts - | jq -c '[.hosts[].name]')" '["=1+1"]'
}

@test "a rank's table has its peer, source and LID for each phase" {
    a2a-plan plan "$ODD.ibnetdiscover" --fail 0x1060 -o plan
    fails 0 'the plan needs LMC' a2a-plan export plan --as rank -o 'rank{}.csv'
    same "$(find . -name 'rank*.csv' | wc -l)" 14
    same "$(sed 1d rank3.csv | cut -d, -f1-4)" "$(sed 1d plan | jq -r '"3,\(.phase),\(.to[3]),\(.to | index(3) // -1)"')"
    head_of .topology >topology
    a2a-plan export plan --as rank | sed 1d | jq -Rse --slurpfile t topology '
        split("\n")[:-1] | map(split(",") | select(.[2] != "-1") | map(tonumber))
        | length == 196 and all(.[4] == $t[0].hosts[.[2]].lid + .[5] and .[5] < 4)'
    a2a-plan export plan --as rank --rank 3 | cmp - rank3.csv
    fails 2 'the plan has ranks 0 to 13' a2a-plan export plan --as rank --rank 14
}

@test "the optimum needs LMC 0 on a whole tree, and LMC 1 with one dead cable" {
    fails 0 'the plan needs LMC 0' a2a-plan export - --as rank --rank 0 < <(a2a-plan plan --sft 2,16,32)
    same "$(planned '[.phases, .optimal]' --sft 2,16,32 --fail leaf0:spine0 --lmc 1)" '[530,true]'
    fails 0 'the plan needs LMC 1' a2a-plan export plan --as rank --rank 0
}

@test "tables that would not fit the fabric's LIDs are refused" {
    tree_dump sizes=4 leaves=8 uplinks=4 lmc=2 | a2a-plan plan - --fail leaf0:spine0 -o plan
    echo old >lft
    fails 1 'and the fabric has LMC 0' a2a-plan export plan --as lft --lmc 0 -o lft
    fails 1 'and the fabric has LMC 0' a2a-plan export plan --as rank --lmc 0
    fails 1 'do not fit LMC 3' a2a-plan export plan --as lft --lmc 3 -o lft
    fails 2 'from 0 to 7' a2a-plan export plan --as lft --lmc 8
    same "$(cat lft)" old
    same "$(a2a-plan export plan --as rank --lmc 0 --no-lids | grep -c ',,$')" $((32 * 38))
    a2a-plan plan --sft 2,16,32 -o plan
    fails 1 'more than the 49,151 LIDs' a2a-plan export plan --as rank --lmc 7
    fails 2 "need the GUID and LID of 'leaf0'" a2a-plan export plan --as lft
}

@test "every forwarding table lists every LID" {
    a2a-plan plan "$ODD.iblinkinfo" --hosts 'n0*' --fail n02 --fail 'SwitchX@0x0000000000001040' -o plan
    a2a-plan export plan --as lft -o lft
    same "$(grep -c '^Unicast lids \[0-83\] of switch' lft)" 7
    same "$(grep ^0x lft | cut -c1-6 | sort | uniq -c | awk '{ print $1 }' | uniq -c | xargs)" "$((15 * 4 + 7)) 7"
}

@test "the picture shows every cable, with its load or its failure" {
    a2a-plan topo --sft 2,4,8 --fail leaf0:spine0 | sed 's/leaf7/<\&>/g' | a2a-plan plan - | a2a-plan export - --as svg -o svg
    xmllint --noout svg
    same "$(grep -c '^<path.*<title>' svg)" 32
    grep 'stroke-dasharray.*<title>leaf0\[5\] - spine0\[1\]: down' svg
    same "$(sed -n 's/.*<title>leaf0.*: \([0-9]*\) flows out.*/\1/p' svg | jq -s add)" $((4 * 28))
}
