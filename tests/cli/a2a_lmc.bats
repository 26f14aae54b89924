#!/usr/bin/env bats
# Plans within an LMC, and the forwarding tables that they carry.

load ../support/common
load ../support/a2a

SAFETY='[.max_cable_flows, .unreachable_pairs, .credit_loop]'

@test "at LMC 0, SFT(2;16,32) meets its bound, whichever uplinks are down" {
    same "$(planned '[.lmc, .phases, .optimal]' --sft 2,16,32 --lmc 0)" '[0,512,true]'
    for cable in leaf0:spine0 leaf7:spine9; do
        same "$(planned '[.phases, .lower_bound, .proof.by]' --sft 2,16,32 --lmc 0 --fail $cable)" '[544,544,"entries"]'
    done
    has "$(a2a-plan check plan)" 'which is optimal at LMC 0'
    same "$(planned '[.phases, .lower_bound]' --sft 2,16,32 --lmc 0 --failures <(uplinks leaf0 4))" '[672,672]'
    same "$(a2a-plan bound --sft 2,16,32 --fail leaf0:spine0 --json | jq -c '[.lower_bound, .lmc0_bound]')" '[530,544]'
}

@test "a small fabric with no phase to spare is solved from any seed" {
    jq -n '{hosts: ["a", "b", "c", "side"] | map({name: "h-\(.)", switch: .}),
            switches: ["a", "b", "c", "side", "top"] | map({name: .}),
            links: [["a", "top"], ["a", "side"], ["b", "top"], ["b", "side"], ["c", "top"]] | map({a: .[0], b: .[1]})}' >json
    for seed in {1..8}; do same "$(planned .phases json --lmc 0 --seed "$seed")" 4; done
}

@test "at LMC 0, all flows from a switch to a host take one route" {
    a2a-plan plan --sft 3,2,4 --lmc 0 --fail mid0:spine0 --fail leaf2:mid3 | a2a-plan export - --as csv >rows
    same "$(sed 1d rows | awk -F, '{ print int($2 / 2), $3, $6 }' | sort -u | wc -l)" $((8 * 16))
}

@test "the LMC defaults to the dump's, so that the plan can be loaded" {
    for lmc in 0 1 2; do
        tree_dump sizes=4 leaves=8 uplinks=4 lmc=$lmc >dump
        same "$(planned '[.lmc, .phases]' dump --fail leaf0:spine0)" "[$lmc,$((lmc ? 38 : 40))]"
        same "$(rated "$SAFETY" dump --fail leaf0:spine0)" '[40,0,false]'
    done
    same "$(planned '[.lmc, .phases]' --sft 2,4,8 --fail leaf0:spine0)" '["any",38]'
    tree_dump sizes=4 leaves=8 uplinks=4 >dump
    same "$(planned '[.lmc, .phases]' dump --fail leaf0:spine0 --lmc any)" '["any",38]'
    fails 1 'plan again with --lmc 0' a2a-plan export plan --as lft
}

@test "a plan for any LMC fits the fabric's LIDs if that costs no phase" {
    tree_dump sizes=8 leaves=16 uplinks=8 lmc=1 | a2a-plan topo - | jq 'del(.hosts[].lmc)' >json
    same "$(planned '[.lmc, .phases]' json --fail leaf0:spine0)" '["any",138]'
    same "$(rated "$SAFETY" json --fail leaf0:spine0)" '[144,0,false]'
}

@test "on a whole tree, a shift on the base LIDs meets no congestion, at any LMC" {
    for shape in 'leaves=8' 'leaves=4 pods=4 tops=4'; do
        for lmc in 0 2; do
            # shellcheck disable=SC2086
            tree_dump sizes=4 uplinks=4 lmc=$lmc $shape >dump
            hosts=$(planned '.topology.hosts | length' dump)
            a2a-plan export plan --as lft -o lft
            same "$(planned .phases dump --tables lft --keep-tables --method shift)" "$hosts"
        done
    done
}

@test "a plan for some hosts, or for other traffic, leaves a whole tree's tables as they are" {
    tree_dump sizes=8 leaves=8 uplinks=4 adapters=2 >dump
    a2a-plan plan dump | a2a-plan export - --as lft -o whole
    a2a-plan plan dump --hosts '* mlx5_0' | a2a-plan export - --as lft | cmp - whole
    awk 'BEGIN { for (i = 0; i < 64; i++) for (j = 0; j < 64; j++) printf "%d%s", 9 * (j == 8 * i % 63), j < 63 ? "," : "\n" }' >matrix
    a2a-plan plan dump --traffic matrix | a2a-plan export - --as lft | cmp - whole
}

@test "tables that were kept are not exported if they lose the packets of any host" {
    tree_dump sizes=4 leaves=8 uplinks=4 >dump
    a2a-plan plan dump | a2a-plan export - --as lft -o present
    a2a-plan plan dump --tables present --keep-tables --hosts 'n[4-9]' --fail leaf0:spine0 -o plan
    fails 1 "the plan's tables do not lead from" a2a-plan export plan --as lft
}

@test "a plan that the fabric's LMC cannot take is pointed out" {
    tree_dump sizes=4 leaves=8 uplinks=4 >dump
    fails 0 'the fabric has LMC 0, so this plan cannot be loaded' a2a-plan plan dump --lmc 2 -o plan
    a2a-plan topo dump | jq 'del(.hosts[].lmc)' >json
    fails 0 'give --lmc 0' a2a-plan plan json --fail leaf0:spine0 -o plan
    same "$(a2a-plan plan json -o plan 2>&1)" ''
}

@test "three levels with 1,305 hosts on irregular leaves are planned near the bound, and exported" {
    tree_dump sizes=18,16,18,12,17,18,9,18,15,18,20 leaves=10 uplinks=18 pods=8 tops=9 >dump
    same "$(planned '[(.topology.hosts | length), .lower_bound, .phases < 1.02 * .lower_bound]' dump)" '[1305,1440,true]'
    same "$(rated "$SAFETY" dump)" '[1440,0,false]'
}

@test "--tables repairs the present tables with few changes, and --keep-tables changes none" {
    tree_dump sizes=8 leaves=16 uplinks=8 >dump
    # With the hosts in another order of names, these are not the tables that planning would make.
    sed -E 's/"n([0-9]*)([0-9]) /"n\2\1x /' dump | a2a-plan plan - | a2a-plan export - --as lft | sed 's/ #.*//' >present
    same "$(planned .phases dump --tables present --fail leaf0:spine0)" 144
    same "$(rated "$SAFETY" dump --fail leaf0:spine0)" '[144,0,false]'
    [ "$(sed 's/ #.*//' lft | diff - present | grep -c '^<')" -le $((24 * 152 * 3 / 100)) ]
    a2a-plan plan dump --tables present --keep-tables -o plan
    a2a-plan export plan --as lft | sed 's/ #.*//' | cmp - present
    fails 1 "the tables do not lead from 'leaf0' to" a2a-plan plan dump --tables present --keep-tables --fail leaf0:spine0
}

@test "with more LIDs, --tables changes as few entries" {
    tree_dump sizes=8 leaves=16 uplinks=8 lmc=3 >dump
    a2a-plan plan dump | a2a-plan export - --as lft -o present
    same "$(planned .phases dump --tables present --fail leaf15:spine7)" 138
    [ "$(a2a-plan export plan --as lft | diff - present | grep -c '^<')" -le $((24 * 1048 * 2 / 100)) ]
}

@test "a plan on kept tables is as long as their busiest cable makes it" {
    tree_dump sizes=4 leaves=4 uplinks=4 >dump
    a2a-plan plan dump --fail spine0 --fail spine1 | a2a-plan export - --as lft -o present
    same "$(planned '[.phases, .lower_bound, .proof.by]' dump --tables present --keep-tables)" '[24,24,"routes"]'
    has "$(a2a-plan check plan)" 'which is optimal on these routes'
    same "$(a2a-plan check plan --json | jq -c '[.proved_optimal, .bound_for]')" '[true,"these routes"]'
    same "$(planned .phases dump --tables present)" 16
}

@test "check holds a plan's routes against its tables, and verifies a bound for LMC 0" {
    a2a-plan plan --sft 2,4,8 --fail leaf0:spine0 --lmc 0 -o plan
    while IFS='|' read -r status change message; do
        jq -sc ".[0] |= ($change) | .[]" plan >damaged
        fails "$status" "$message" a2a-plan check damaged
    done <<'END'
1|.tables[17][2] = 8 + (.tables[17][2] + 1) % 4|-> 'h5' has a route that the tables give to no LID of the receiver
1|.tables[17][2] = -1|-> 'h5' has a route that the tables give to no LID
1|.tables[17][2] = 0|row 17 of "tables" gives 'leaf2' a link that it lacks
1|.tables[17][2] = 32|a link that it lacks
1|del(.tables[0])|"tables" must have 44 rows of 12 numbers
1|.tables[3] += [0]|"tables" must have 44 rows of 12 numbers
1|.lmc = 1|"tables" must have 76 rows
1|del(.tables)|a plan that states an LMC needs "tables"
1|.lmc = "any"|a proof by "entries" needs LMC 0
1|.proof.by = "tolls"|"lower_bound" is 40, and its proof shows only 38
1|.proof.tolls = []|its proof shows only 32
2|.lmc = 8|"lmc" must be a number from 0 to 7
END
}

@test "options that cannot be met, or would do nothing, are refused" {
    echo old >plan
    fails 1 'more than the 49,151 LIDs' a2a-plan plan --sft 2,16,32 --lmc 7 -o plan
    fails 2 "'8' is neither a number from 0 to 7 nor 'any'" a2a-plan plan --sft 2,2,2 --lmc 8 -o plan
    fails 2 '--keep-tables needs' a2a-plan plan --sft 2,2,2 --keep-tables -o plan
    fails 2 '--lmc has no effect' a2a-plan plan --sft 2,2,2 --keep-tables --tables x --lmc 0 -o plan
    fails 2 'go with --method optimal' a2a-plan plan --sft 2,2,2 --method shift --from x -o plan
    fails 2 'which is an input' a2a-plan plan --sft 2,2,2 --tables plan -o plan
    fails 2 'only one input can be stdin' a2a-plan plan - --from - -o plan
    same "$(cat plan)" old
}
