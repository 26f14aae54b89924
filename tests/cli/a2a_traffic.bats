#!/usr/bin/env bats
# The files of --traffic, as far as the plan.

load ../support/common
load ../support/forms

# blocks MATRIX [OPTION]...: prints the matrix of the flows in a plan of SFT(2;2,3).
blocks() {
    a2a-plan plan --sft 2,2,3 --traffic "$@" -o plan && a2a-plan check plan >/dev/null || return
    jq -rs '.[0].topology.hosts as $hosts | .[1:] as $phases | $hosts | keys[] as $from
        | [keys[] as $to | $phases | map(select(.to[$from] == $to)) | length] | join(" ")' plan
}

@test "a plan has as many flows as the matrix has blocks" {
    blocks "$CLI/tables/blocks.txt" | cmp - "$CLI/tables/blocks.txt"
    blocks - --lmc 0 <"$CLI/tables/blocks.txt" >got
    cmp got "$CLI/tables/blocks.txt"
}

@test "labels follow the hosts into any order of ranks" {
    same "$(blocks "$CLI/tables/builder.csv" --hosts h5,h1,h0,h3,h4,h2)" \
        "$(lines '0 0 0 0 0 0' '1 0 0 1 1 0' '2 0 0 4 4 0' '0 0 0 0 0 0' '0 0 0 0 0 0' '1 0 0 0 3 0')"
}

@test "every form of a matrix gives the same plan" {
    alike "$TEXT" "$CLI/tables/blocks.txt" a2a-plan plan --sft 2,2,3 --traffic in
    alike "$TEXT $CELLS bars" "$CLI/tables/builder.csv" a2a-plan plan --sft 2,2,3 --traffic in
}

@test "a matrix of the wrong size is named, and no plan is written" {
    fails 2 'blocks.txt: the matrix is 6 x 6, and 8 hosts take part, so it must be 8 x 8' \
        a2a-plan plan --sft 2,2,4 --traffic "$CLI/tables/blocks.txt" -o plan
    fails 2 'and 5 hosts take part' a2a-plan plan --sft 2,2,3 --fail h1 --traffic "$CLI/tables/blocks.txt" -o plan
    [ ! -e plan ]
}
