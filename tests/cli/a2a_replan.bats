#!/usr/bin/env bats
# plan --from, which keeps what still holds of an older plan.

load ../support/common
load ../support/a2a

# flows PLAN: a line for each flow, with its phase and the names of its hosts.
flows() {
    a2a-plan export "$1" --as csv | cut -d, -f1,4,5 | sort
}

moved_flows() {
    comm -13 <(flows old) <(flows plan) | wc -l
}

# entries PLAN: those for hosts.
entries() {
    head_of '.tables[(.topology.switches | length):][][]' "$1"
}

changed_entries() {
    paste <(entries old) <(entries plan) | awk '$1 != $2' | wc -l
}

@test "each further dead cable moves at most 5% of the flows, and changes at most 2% of the entries" {
    a2a-plan plan --sft 2,16,32 --lmc 0 -o plan
    failed=()
    for step in leaf0:spine0=544 leaf0:spine1=576 leaf5:spine1=576; do
        failed+=(--fail "${step%=*}")
        cp plan old
        same "$(planned '[.lmc, .phases]' --sft 2,16,32 "${failed[@]}" --from plan)" "[0,${step#*=}]"
        [ "$(moved_flows)" -le $((512 * 512 * 5 / 100)) ]
        [ "$(changed_entries)" -le $((512 * 48 * 2 / 100)) ]
    done
}

@test "so it is on three levels, and on any routes" {
    a2a-plan plan --sft 3,4,8 --lmc 0 -o old
    same "$(planned .phases --sft 3,4,8 --fail leaf0:mid0 --from old)" 168
    [ "$(moved_flows)" -le $((128 * 128 * 5 / 100)) ]
    [ "$(changed_entries)" -le $((128 * 80 * 2 / 100)) ]
    a2a-plan plan --sft 2,16,32 --fail leaf0:spine0 -o old
    same "$(planned '[.lmc, .phases]' --sft 2,16,32 --fail=leaf0:spine{0,1} --from old)" '["any",567]'
    [ "$(moved_flows)" -le $((512 * 512 * 5 / 100)) ]
}

@test "on an unchanged fabric, the plan stays as it is" {
    tree_dump sizes=8,5,7 leaves=9 uplinks=6 >dump
    a2a-plan plan dump -o old
    a2a-plan plan dump --from old --seed 2 -o plan
    same "$(moved_flows) $(changed_entries)" '0 0'
    a2a-plan plan dump --fail leaf1:spine2 -o old
    a2a-plan plan dump --fail leaf1:spine2 --from old --seed 2 -o plan
    same "$(moved_flows) $(changed_entries)" '0 0'
}

@test "when the cables are back, so are the whole tree's tables and phases" {
    a2a-plan plan --sft 2,8,16 --lmc 0 -o old
    a2a-plan plan --sft 2,8,16 --fail=leaf{0,4}:spine{0,1} --from old -o plan
    [ "$(changed_entries)" -gt 0 ]
    same "$(planned .phases --sft 2,8,16 --from plan)" 128
    same "$(moved_flows) $(changed_entries)" '0 0'
}

@test "hosts may leave and join, and the others keep their phases" {
    tree_dump sizes=8 leaves=16 uplinks=8 >dump
    a2a-plan plan dump -o old
    a2a-plan plan dump --fail n20 --from old -o plan
    same "$(moved_flows)" 0
    cp plan old
    same "$(planned '[(.topology.hosts | length), .phases]' dump --from old)" '[128,128]'
    [ "$(moved_flows)" -le $((128 * 128 * 5 / 100)) ]
}

@test "whatever was off at first, a shift meets no congestion once the tree is whole" {
    tree_dump sizes=4 leaves=8 uplinks=4 >dump
    a2a-plan topo dump >whole
    for absent in '.hosts[9]' '.hosts[3, 4], .hosts[20:]' '(.switches[] | select(.name == "spine3")), (.links[] | select(.a == "spine3" or .b == "spine3"))'; do
        jq "del($absent)" whole | a2a-plan plan - -o old
        same "$(planned .phases dump --from old)" 32
        a2a-plan export plan --as lft -o lft
        same "$(planned .phases dump --tables lft --keep-tables --method shift)" 32
    done
}

@test "when a host leaves, the plan gets as short as a fresh one" {
    a2a-plan plan --sft 2,4,8 --lmc 0 --fail leaf0:spine0 -o old
    same "$(planned .phases --sft 2,4,8 --fail leaf0:spine0 --fail h9 --from old)" \
        "$(planned .phases --sft 2,4,8 --fail leaf0:spine0 --fail h9 --lmc 0)"
}

@test "an old plan that is far too long is not kept" {
    a2a-plan plan --sft 2,8,16 --lmc 0 --fail leaf0:spine0 --method shift -o old
    same "$(planned .phases --sft 2,8,16 --fail leaf0:spine0 --from old)" 144
}

@test "an old plan of another fabric does no harm, and an invalid one is refused" {
    a2a-plan plan "$ODD.ibnetdiscover" -o old
    same "$(planned .phases --sft 2,4,8 --fail leaf0:spine0 --lmc 0 --from old)" 40
    head -n5 old >damaged
    fails 1 'damaged: the plan is cut off' a2a-plan plan --sft 2,4,8 --from damaged
}
