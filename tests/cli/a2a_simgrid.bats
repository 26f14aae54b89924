#!/usr/bin/env bats
# Platforms for SimGrid, the times that compare predicts, and the choices of liba2a-mpi.so that depend
# on time. Time in SMPI is simulated, so it is the same in every run.
# shellcheck disable=SC2016 # jq's programs

load ../support/common
load ../support/a2a
load ../support/smpi

OWN="liba2a-mpi: using MPI's own method:"
MIB=1048576

# fabric SHAPE: prints a fat tree with GUIDs and LIDs, at LMC 0.
fabric() {
    a2a-plan topo --sft "$1" | jq '
        .hosts |= [to_entries[] | .value + {guid: "0x1\(1000 + .key)", lid: (100 + .key), lmc: 0}]
        | .switches |= [to_entries[] | .value + {guid: "0x2\(1000 + .key)", lid: (1 + .key)}]'
}

# platform NAME ARGUMENT...: makes the plan NAME and its platform NAME.xml, and puts a rank on each host.
platform() {
    a2a-plan plan "${@:2}" -o "$1"
    a2a-plan export "$1" --as simgrid -o "$1.xml"
    sed -n 's/^<host id="\([^"]*\)".*/\1/p' "$1.xml" >hostfile
}

# route FROM TO PLATFORM: prints the links.
route() {
    grep -F "<route src=\"$1\" dst=\"$2\"" "$3" | grep -o 'id="[^>]*' | sed 's/id=\|direction=\|["/]//g' | xargs
}

# own PLATFORM BYTES...: the seconds of each exchange.
own() {
    smpi "$1.xml" timer "${@:2}" | awk '{ print $2 / 1e6 }'
}

# preloaded PLATFORM PLAN BYTES...: likewise with the library. What it says is in ./said.
preloaded() {
    A2A_PLAN=$2 smpi "$1.xml" timer-a2a "${@:3}" 2>said | awk '{ print $2 / 1e6 }'
}

# holds EXPRESSION: of numbers, as jq has them.
holds() {
    same "$1 is $(jq -n "$1")" "$1 is true"
}

# near PERCENT A B
near() {
    holds "(($2) / ($3) - 1 | fabs) <= $1 / 100"
}

# methods SECONDS PLATFORM PLAN CALLS: counts the runs of exchanges of 1 MiB that take those seconds,
# within 2%, and of those that are faster or slower.
methods() {
    local blocks
    mapfile -t blocks < <(seq "$4" | sed "s/.*/$MIB/")
    preloaded "$2" "$3" "${blocks[@]}" |
        jq -r ". / $1"' | if . < 0.98 then "faster" elif . > 1.02 then "slower" else "own" end' | uniq -c | xargs
}

# predicted MEMBER BYTES: from the report of compare in ./report.
predicted() {
    jq ".times[] | select(.block_bytes == $2).$1" report
}

@test "a platform has the plan's routes, the cables' rates, and no dead cable" {
    a2a-plan topo --sft 2,2,4 | jq '.hosts[].rate_bps = 25e9 | .links[3].rate_bps = 50e9' >json
    platform plan json --fail leaf0:spine0
    xmllint --noout --nonet plan.xml
    same "$(grep -o 'id="[ch][0-9]*" bandwidth="[0-9]*' plan.xml | sed 's/.*"//' | sort | uniq -c | xargs)" \
        '14 25000000000 1 50000000000'
    a2a-plan export plan --as csv | sed 1d | while IFS=, read -r _ from to _ _ links _; do
        read -r up down <<<"$links"
        expected="h$from UP ${up:+c$up UP c$down DOWN }h$to DOWN"
        [ "$from" != "$to" ] || expected=local
        same "$(route "h$from" "h$to" plan.xml)" "$expected"
    done
}

@test "a platform can have the routes of any tables that reach every pair" {
    fabric 2,2,4 >json
    platform whole json
    platform damaged json --fail leaf0:spine0
    for plan in whole damaged; do a2a-plan export $plan --as lft -o $plan.lft; done
    a2a-plan export whole --as simgrid --tables - <damaged.lft >mixed.xml
    diff <(grep '<route' mixed.xml) <(grep '<route' damaged.xml)
    run -1 diff <(grep '<route' mixed.xml) <(grep '<route' whole.xml)
    echo old >old
    fails 1 "the tables do not lead from 'h0' to" a2a-plan export damaged --as simgrid --tables whole.lft -o old
    same "$(<old)" old
    fails 2 '--tables goes with --as simgrid' a2a-plan export whole --as lft --tables whole.lft
    fails 2 "would replace 'whole.lft'" a2a-plan export whole --as simgrid --tables whole.lft -o whole.lft
    fails 2 'only one input can be stdin' a2a-plan export - --as simgrid --tables - <whole
}

@test "any names give a platform that runs, and in which the library finds its hosts" {
    fabric 2,2,4 | jq --args '.hosts |= [to_entries[] | .value + {name: $ARGS.positional[.key]}]' \
        'a"><x y' 'a&b' 'a;b' 'n1 mlx5_0' 'n1 mlx5_1' 'n2 mlx5_0' 'rack:3' 'nœud' >json
    platform plan json --fail leaf0:spine0 --skip-local
    xmllint --noout --nonet plan.xml
    same "$(xargs <hostfile)" 'a___x a_b a_b_2 n1_mlx5_0 n1_mlx5_1 n2 rack_3 n__ud'
    same "$(route n1_mlx5_0 n1_mlx5_1 plan.xml)" local
    A2A_MIN_BLOCK=0 A2A_VERBOSE=1 preloaded plan plan $MIB
    has "$(<said)" 'plan: 8 ranks follow'
}

@test "a plan that a platform cannot hold is refused" {
    lines '0 0 9 0' '0 0 0 0' '0 0 0 0' '0 0 0 0' >one
    platform plan --sft 2,2,2 --traffic one --lmc 0
    same "$(grep -c '<route' plan.xml)" 16
    a2a-plan plan --sft 2,2,2 --traffic one --lmc any | jq -c '
        if .format then del(.lmc, .tables) | .routes = [[0, 2], [1, 3]] else .route[0] = .phase % 2 end' >two-routes
    fails 1 "the flows from 'h0' to 'h2' take several routes" a2a-plan export two-routes --as simgrid
    fails 2 'limited to 2,048 hosts, and the plan has 2080' a2a-plan export - --as simgrid < <(a2a-plan plan --sft 2,32,65)
}

@test "SMPI bears out the times that compare predicts, on two and three levels and on fast uplinks" {
    fabric 2,4,8 >two
    fabric 3,2,4 >three
    fabric 2,4,8 | jq '.hosts[].rate_bps = 100e9 | .links[].rate_bps = 200e9' >fast
    for case in 'two --fail leaf0:spine0' 'three --fail mid0:spine0' 'fast --fail spine0 --fail spine1 --fail leaf0:spine2'; do
        read -ra options <<<"$case"
        platform plan "${options[@]}"
        a2a-plan compare "${options[@]}" --json >report
        for block in 16384 65536 $MIB; do
            # SMPI buffers sends under 64 KiB, so the steps of pairwise exchange then overlap.
            near $((block < 65536 ? 20 : 10)) "$(own plan "$block")" "$(predicted pairwise_s "$block")"
            near 5 "$(A2A_MIN_BLOCK=0 preloaded plan plan "$block" "$block" | tail -n1)" "$(predicted plan_s "$block")"
        done
    done
}

@test "the plan loses at half of the break-even size, and wins at twice it" {
    options=(--sft '2,4,8' --fail leaf0:spine0 --lmc 0)
    platform plan "${options[@]}"
    even=$(a2a-plan compare "${options[@]}" --json | jq .break_even_bytes)
    has "$(a2a-plan compare "${options[@]}")" "The plan breaks even at blocks of $even bytes."
    mapfile -t ours < <(A2A_MIN_BLOCK=0 preloaded plan plan 8192 $((even / 2)) $((2 * even)))
    holds "${ours[1]} > $(own plan $((even / 2))) and ${ours[2]} < $(own plan $((2 * even)))"
}

@test "compare says when a plan gains nothing, or MPI cannot follow it" {
    fabric 2,4,8 >json
    same "$(a2a-plan compare json --json | jq -c '[.break_even_bytes, .mpi_min_block_bytes]')" '[null,null]'
    has "$(a2a-plan compare json)" 'The plan never breaks even'
    has "$(a2a-plan compare json --fail leaf0:spine0 --lmc any)" 'liba2a-mpi.so cannot follow it: its routes need several LIDs'
    same "$(a2a-plan compare json --hosts h0 --json | jq -c '[.times[0].speedup, .break_even_bytes]')" '[1,null]'
}

@test "compare times the given tables too, unless they lead into a dead cable" {
    fabric 2,4,8 >json
    platform poor json --fail spine0 --fail spine1 --fail=leaf{0..7}:spine2
    a2a-plan plan json --fail=leaf{0..7}:spine{0..2} | a2a-plan export - --as lft | grep -v '^0x00[0-5]' >poor.lft
    a2a-plan plan json | a2a-plan export - --as lft -o whole.lft
    a2a-plan compare json --tables poor.lft --json >report
    near 10 "$(own poor $MIB)" "$(predicted given_tables_s $MIB)"
    has "$(a2a-plan compare json --tables poor.lft)" 'pairwise on the given tables'
    fails 0 'there is no time for the given tables' a2a-plan compare json --fail leaf0:spine0 --tables whole.lft --json
    same "$(printed | jq -c '.times[0] | keys')" '["block_bytes","pairwise_s","plan_s","speedup"]'
}

@test "compare predicts for a traffic matrix" {
    lines '0 0 3 1' '0 0 1 3' '0 0 0 0' '0 0 0 0' >matrix
    a2a-plan compare --sft 2,2,2 --lmc 0 --traffic matrix --json >report
    same "$(jq -c .methods report)" '[{"method":"optimal","phases":4}]'
    near 1 "$(predicted plan_s $((16 * MIB)))" "4 * 16 * $MIB * 8 / 100e9"
    near 1 "$(predicted pairwise_s $((16 * MIB)))" "(1 + 3 + 1) * 16 * $MIB * 8 / 100e9"
    has "$(a2a-plan compare --sft 2,2,2 --traffic matrix)" 'The plan has 4 phases'
    fails 2 'takes no --traffic' a2a-plan compare --sft 2,2,2 --traffic matrix --sweep
}

@test "a job on part of the hosts gets phases of its own" {
    platform plan --sft 2,8,16 --fail leaf0:spine0 --lmc 0
    seq -f h%g 0 39 >hostfile
    planned=$(A2A_VERBOSE=1 preloaded plan plan $MIB)
    phases=$(sed -n 's/.* 40 ranks follow \([0-9]*\) phases.*/\1/p' said)
    inherited=$(jq -s '[.[1:][] | select(any(.to[:40][]; . >= 0 and . < 40))] | length' plan)
    holds "$phases < 0.7 * $inherited and $planned < $(own plan $MIB)"
}

@test "a plan for other routes than the fabric's is left after a few calls, and tried again later" {
    a2a-plan plan --sft 2,4,8 --fail leaf5:spine0 --lmc 0 -o stale
    platform plan --sft 2,4,8 --fail leaf0:spine0 --lmc 0
    same "$(methods "$(own plan $MIB)" plan stale 70)" '3 slower 63 own 1 slower 3 own'
    same "$(<said)" "$OWN it has been faster than the plan, which may be stale"
}

@test "in a long job MPI's own method is timed once, and kept only if it is faster" {
    platform plan --sft 2,4,8 --fail leaf0:spine0 --lmc 0
    same "$(methods "$(own plan $MIB)" plan plan 70)$(<said)" '64 faster 3 own 3 faster'
    export ALLTOALL=basic_linear
    same "$(methods "$(own plan $MIB)" plan plan 70)" '64 slower 6 own'
}
