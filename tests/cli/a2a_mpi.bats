#!/usr/bin/env bats
# liba2a-mpi.so under Open MPI. All ranks run on this machine, and A2A_HOST gives each its host.
# shellcheck disable=SC2016 # scripts for other shells, and jq's programs

load ../support/common

OWN="liba2a-mpi: using MPI's own method:"

# A sanitizer's runtime must be the first library. Open MPI does not free all that it allocates.
preload() {
    ldd "$BUILD/lib/liba2a-mpi.so" | awk '/libasan/ { printf "%s:", $3 }'
    echo "$BUILD/lib/liba2a-mpi.so"
}

# run_ranks PROGRAM [ARGUMENT]...: starts a rank for each line of ./ranks, which is run in its shell.
# What they say is in ./said. The ranks use no device, and looking for those would slow each start.
run_ranks() {
    A2A_PLAN=${A2A_PLAN-plan} A2A_MIN_BLOCK=${A2A_MIN_BLOCK-0} A2A_SYSFS=/nonexistent PRELOAD=$(preload) \
        ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        HWLOC_COMPONENTS=-pci,-linuxio,-linux:io,-opencl,-gl HWLOC_PLUGINS_PATH=/nonexistent \
        timeout 120 mpirun --oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
        --mca mtl ^ofi,psm,psm2 --mca osc ^ucx --mca plm isolated --mca mpi_yield_when_idle 1 -n "$(wc -l <ranks)" bash -c '
            set -a && eval "$(sed -n "$((OMPI_COMM_WORLD_RANK + 1))p" ranks)" && LD_PRELOAD=$PRELOAD exec "$@"' \
        - "$@" 2>said </dev/null || { cat said >&2 && echo failed; }
}

# exchanges ARGUMENT...: as tests/support/mpi/user.c takes them. Prints how each was made.
exchanges() {
    run_ranks "$BUILD/tests/support/mpi/user" "$@" | xargs
}

# on HOST...: a rank on each of these hosts of the plan, by their numbers.
on() {
    lines "$@" >hosts
    sed 's/^/A2A_HOST=h/' hosts >ranks
}

# damaged [OPTION]...: eight hosts on four leaves, of which one has lost one of its two uplinks.
damaged() {
    a2a-plan plan --sft 2,2,4 --fail leaf0:spine0 "$@"
}

# followed CALL [PLAN]: by the ranks' records, each host sent its flows in the plan's order, and no
# cable ever had more flows than lanes. Prints the number of flows. ./hosts has each rank's host.
# Part of a plan may get phases of its own, so with $REPLANNED any order will do.
followed() {
    cat trace.* | jq -sr --argjson call "$1" --slurpfile plan "${2:-plan}" --slurpfile hosts hosts '
        $plan[0] as $head
        | (map(select(.call == $call)) | group_by([.from, .to])
           | map([map(select(.sent)), map(select(.arrived))] | transpose | to_entries[]
                 | .value[0] + .value[1] + {piece: .key} | .from = $hosts[.from] | .to = $hosts[.to])
           | group_by([.from, .to, .piece])
           | map(.[0] + {sent: map(.sent) | min, arrived: map(.arrived) | max})) as $seen
        | [$plan[1:][] | . as $phase | .to | to_entries[]
           | select(.key != .value and ([.key, .value] - $hosts) == [])
           | {phase: $phase.phase, from: .key, to: .value, links: $head.routes[$phase.route[.key]]}]
        | group_by([.from, .to])
        | map(to_entries[] | .key as $piece | .value | . as $flow
              | . + (first($seen[] | select([.from, .to, .piece] == [$flow.from, $flow.to, $piece]))
                     // error("no record of \($flow)")))
        | if (env.REPLANNED | not) and any(group_by(.from)[]; sort_by(.phase) != sort_by(.sent)) then error("out of order") else . end
        | [.[] | . as $flow | . + ({arc: .to, lanes: 1},
            foreach .links[] as $i ({at: $head.topology.hosts[.from].switch};
                $head.topology.links[$i] as $link
                | {arc: [$i, .at], lanes: ($link.lanes // 1), at: (if .at == $link.a then $link.b else $link.a end)}))]
            as $uses
        | ($uses | group_by(.arc)[] | . as $all | .[] | . as $use
           | select([$all[] | select(.sent <= $use.sent and $use.sent < .arrived)] | length > $use.lanes)
           | error("flows meet at \(.)")), length'
}

said() {
    same "$(cat said)" "$(lines "$@")"
}

@test "every datatype gives MPI's own bytes, also in place, and the flows keep to the plan" {
    damaged -o plan
    on 5 0 7 2 1 4 6 3
    same "$(exchanges go go types=vector go types=struct go types=backwards go \
        place=in go types=struct go types=vector go types=byte bytes=384000 go)" \
        'plan plan plan plan plan plan plan plan plan'
    said
    for call in {0..8}; do same "$(followed "$call")" 56; done
    damaged --method shift -o other
    run ! followed 0 other
}

@test "communicators that cover part of the plan follow their part, without its empty phases" {
    damaged -o plan
    on {0..7}
    same "$(A2A_VERBOSE=1 exchanges comm=halves go comm=copy go comm=alternate types=vector go place=in go comm=world go)" \
        'plan plan plan plan plan'
    same "$(followed 4)" 56
    phases=$(jq -s '[.[1:][] | select(any(.to[:4] | to_entries[]; .value >= 0 and .value < 4 and .value != .key))] | length' plan)
    [ "$phases" -lt 12 ]
    [ "$(sed -n 's/.*plan: 4 ranks follow \([0-9]*\) phases.*/\1/p' said | sort -n | head -n1)" -le "$phases" ]
    lines 0 1 2 3 99 99 99 99 >hosts
    same "$(REPLANNED=1 followed 0) $(REPLANNED=1 followed 1)" '12 12'
    lines 99 1 99 3 99 5 99 7 >hosts
    same "$(REPLANNED=1 followed 2) $(REPLANNED=1 followed 3)" '12 12'
}

@test "on the routes of one LID, such communicators get phases of their own, and no flows meet" {
    a2a-plan plan --sft 2,4,8 --fail leaf0:spine0 --lmc 0 -o plan
    on 0 1 2 3 9 10 11 17 18 30
    same "$(A2A_VERBOSE=1 exchanges types=struct go place=in go) $(REPLANNED=1 followed 0)" 'plan plan 90'
    grep -E '10 ranks follow 1[0-4] phases' said
    run ! followed 0
}

@test "several ranks on a host, in any order and number, share its flows" {
    damaged -o plan
    on 2 0 0 5 1 2 0 4 5
    same "$(exchanges go types=vector place=in go comm=alternate go)" 'plan plan plan'
    same "$(REPLANNED=1 followed 0) $(REPLANNED=1 followed 1)" '20 20'
}

@test "flows keep to a plan on three levels, and to the lanes of its cables" {
    a2a-plan plan --sft 3,2,4 --fail mid0:spine0 -o plan
    on 0 1 2 3 4 7 9 14
    same "$(exchanges go) $(REPLANNED=1 followed 0)" 'plan 56'
    a2a-plan topo --sft 2,4,8 | jq '.hosts[].rate_bps = 100e9 | .links[].rate_bps = 200e9' |
        a2a-plan plan - --fail=leaf0:spine{0..2} --hosts 'h[0-7]' -o plan
    same "$(head -1 plan | jq -c '[.topology.links[].lanes] | max')" 2
    on {0..7}
    same "$(exchanges go) $(followed 0)" 'plan 56'
}

@test "the prediction decides: small blocks and a whole tree are left to MPI, and one rank says so once" {
    a2a-plan plan --sft 2,4,8 --hosts 'h[0-11]' --lmc 0 -o whole
    a2a-plan plan --sft 2,4,8 --hosts 'h[0-11]' --lmc 0 --fail leaf0:spine0 -o plan
    from=$(a2a-plan compare --sft 2,4,8 --hosts 'h[0-11]' --lmc 0 --fail leaf0:spine0 --json | jq .mpi_min_block_bytes)
    price=$((100 * $(stat -c %s plan)))
    on {0..11}
    same "$(A2A_MIN_BLOCK='' exchanges bytes=96 go bytes=960 go bytes=9600 go bytes=$((from / 96 * 96 + 96)) go \
        bytes=$((from / 96 * 96 - 96)) go go bytes=384000 go run='mv whole plan' go go)" \
        'own own own plan own own plan own own'
    said "$OWN no plan is used for blocks under 8192 bytes" \
        "$OWN plan will be read once a rank has sent $price bytes on this communicator" \
        "$OWN the plan gains nothing for blocks under $from bytes" \
        "$OWN plan: pairwise exchange is about as fast on these hosts"
}

@test "a job follows the plan's file as it is replaced, removed and put back" {
    damaged -o first
    a2a-plan plan --sft 2,2,4 --fail leaf2:spine1 -o second
    cp first plan
    on {0..7}
    same "$(exchanges go run='cp second new && mv new plan' go run='rm plan' go go run='cp first plan' \
        bytes=1200000 go go run='cat second >plan' go)" 'plan plan own own own plan plan'
    said "$OWN plan: No such file or directory"
    same "$(followed 0 first) $(followed 1 second) $(followed 5 first) $(followed 6 second)" '56 56 56 56'
}

@test "a plan that is damaged, invalid, for other hosts or of no use is left aside, with the reason" {
    damaged -o good
    head -n5 good >short
    jq -c 'if .phase == 1 then (.to, .route) |= reverse else . end' good >invalid
    damaged --hosts 'h[0-2,4-7]' -o fewer
    a2a-plan topo --sft 2,2,4 | jq '.cables_assumed = true' | a2a-plan plan - -o assumed 2>/dev/null
    a2a-plan topo --sft 2,4,8 | jq '.hosts |= [to_entries[] | .value + {lid: (8 * .key + 8), lmc: 3}]' |
        a2a-plan plan - --fail leaf0:spine0 --lmc any -o offsets
    mkfifo pipe
    on {0..3}
    steps=()
    for file in short invalid fewer assumed offsets; do steps+=("run=cp $file plan" comm=copy go go); done
    same "$(exchanges "${steps[@]}" run='mv pipe plan' comm=copy go run='mv good plan' comm=copy go comm=inter go go)" \
        'own own own own own own own own own own own plan own own'
    sed -i 's/\(is invalid\): .*/\1/' said
    said "$OWN plan: the plan is cut off: it has 4 of its 12 phases" \
        "$OWN plan: the plan is invalid" \
        "$OWN plan: rank 3 runs on 'h3': that host is not in the plan" \
        "$OWN plan: its cables were assumed; plan from a dump of the fabric" \
        "$OWN plan: its routes need several LIDs for a host, and MPI cannot choose among them; plan with --lmc 0" \
        "$OWN plan is not a regular file" \
        "$OWN a plan does not cover an intercommunicator"
}

@test "ranks whose surroundings differ still agree" {
    damaged -o plan
    on 0 2 4
    lines '1 1 1' '1 1 1' '1 1 1' >ones
    same "$(A2A_PLAN='' exchanges go matrix=ones go)" 'own own'
    said "$OWN A2A_PLAN is not set"
    for rank in 0 2; do
        on 0 2 4
        sed -i "$((rank + 1))s/\$/; unset A2A_PLAN/" ranks
        same "$(exchanges go go matrix=ones go)" 'own own own'
        said "$OWN A2A_PLAN is not set for rank $rank"
    done
    lines A2A_HOST=h0 'A2A_HOST=h2 A2A_PLAN=elsewhere' 'A2A_HOST=h4 A2A_MIN_BLOCK=1GiB' >ranks
    same "$(exchanges go)" plan
    same "$(A2A_MIN_BLOCK=large exchanges go)" own
    has "$(<said)" "$OWN A2A_MIN_BLOCK: "
    on 1 1
    same "$(exchanges go)" own
    said "$OWN plan: it has no flow between the hosts of this communicator"
}

@test "an error comes back as MPI's own would" {
    damaged -o plan
    on 0 2 4
    same "$(exchanges types=uncommitted go types=byte go)" 'error plan'
}

@test "a large exchange in place is made in slices, and left to MPI if its datatype cannot be cut" {
    damaged -o plan
    on 0 2 4
    same "$(exchanges place=in bytes=24000000 types=vector go types=whole go bytes=96000 go)" 'plan own plan'
    said "$OWN MPI_IN_PLACE would need too large a copy of the blocks"
    same "$(jq -s 'map(select(.call == 0 and .sent)) | length' trace.0)" $((3 * 2))
}

# named NAME...: plans for hosts with these names, with GUIDs from 0x10000 and LIDs from 10.
named() {
    a2a-plan topo --sft 2,2,4 | jq --args '.hosts |= [to_entries[] | select(.key < ($ARGS.positional | length))
        | .value + {name: $ARGS.positional[.key], guid: "0x1000\(.key)", lid: (10 + .key), lmc: 0}]' "$@" >topology
    a2a-plan plan topology --fail leaf0:spine0 -o plan
}

# port FOLDER DEVICE HOST [LID] [STATE]: as /sys/class/infiniband shows the port of a host of `named`.
port() {
    local port=$1/$2/ports/1
    mkdir -p "$port/gids"
    echo "fe80:0000:0000:0000:0000:0000:0001:000$3" >"$port/gids/0"
    printf '0x%x\n' "${4:-$((10 + $3))}" >"$port/lid"
    echo "${5:-4: ACTIVE}" >"$port/state"
}

@test "a rank's host is found by its processor's name, with or without a domain, and by its device" {
    named 'a.example.org HCA-1' 'b mlx5_0' 'c mlx5_0' 'c mlx5_1' "$(hostname -s) HCA-1" 'd.east x' 'd.west x'
    lines A2A_HOST=d.west : 'A2A_HOST=c UCX_NET_DEVICES=mlx5_1:1' A2A_HOST=B.example.org "A2A_HOST='c mlx5_0'" A2A_HOST=a >ranks
    lines 6 4 3 1 2 0 >hosts
    same "$(exchanges go) $(REPLANNED=1 followed 0)" 'plan 30'
    lines A2A_HOST=a A2A_HOST=c >ranks
    same "$(exchanges go)" own
    said "$OWN plan: rank 1 runs on 'c': the plan has 2 adapters there; give each rank one, by UCX_NET_DEVICES"
}

@test "a port's GUID tells the host whatever its name, and another LID or adapter makes the plan stale" {
    named 'maker 0' 'maker 1' 'maker 2' 'maker 3' 'node HCA-1'
    port one mlx5_0 3
    port one mlx5_1 0 10 '1: DOWN'
    port one mlx5_2 1 0
    port two mlx5_0 1
    port two mlx5_1 2
    port three mlx5_0 4
    lines 'A2A_SYSFS=two UCX_NET_DEVICES=mlx5_1:1' A2A_SYSFS=one 'A2A_SYSFS=two UCX_NET_DEVICES=mlx5_0:1,eth0' \
        'A2A_SYSFS=three A2A_HOST=node UCX_NET_DEVICES=all' >ranks
    lines 2 3 1 4 >hosts
    same "$(exchanges go run='echo 0x63 >three/mlx5_0/ports/1/lid' comm=copy go \
        run='sed -i s/0004/0009/ three/mlx5_0/ports/1/gids/0' comm=copy go)" 'plan own own'
    same "$(REPLANNED=1 followed 0)" 12
    said "$OWN plan: rank 3 runs on 'node': its LID is 99, and 14 in the plan, so the plan is stale" \
        "$OWN plan: rank 3 runs on 'node': it uses no port with the GUID 0x10004, so the plan is stale"
}

@test "pairs that a plan leaves off the fabric are exchanged directly" {
    named {a,b,c}' mlx5_'{0,1}
    a2a-plan plan topology --fail leaf0:spine0 --skip-local -o plan
    lines "A2A_HOST='"{a,b,c}' mlx5_'{0,1}"'" >ranks
    seq 0 5 >hosts
    same "$(exchanges go place=in types=struct go) $(followed 0) $(followed 1)" 'plan plan 24 24'
}

@test "MPI_Alltoallv follows a plan whose matrix agrees with its counts" {
    lines '0 2 1 3' '2 1 0 1' '1 0 0 2' '3 1 2 0' >both-ways
    lines '0 0 3 1' '0 0 2 2' '0 0 0 0' '0 0 0 0' >one-way
    lines '0 2 1 3' '2 1 1 1' '1 0 0 2' '3 1 2 0' >extra
    lines '0 2 1 3' '2 1 0 1' '1 0 0 1' '3 1 2 0' >less
    for matrix in both-ways one-way; do damaged --hosts 'h[0-3]' --traffic $matrix -o $matrix.plan; done
    damaged -o uniform
    cp both-ways.plan plan
    on {0..3}
    same "$(exchanges matrix=both-ways go types=vector go place=in go place=out bytes=96 go bytes=38400 \
        matrix=extra go matrix=less go matrix= go run='cp one-way.plan plan' matrix=one-way comm=copy go \
        run='cp uniform plan' go)" 'plan plan plan own own own own plan own'
    for call in 0 1 2; do same "$(followed $call both-ways.plan)" 18; done
    same "$(followed 7 one-way.plan)" 8
    said "$OWN the plan gains nothing for blocks under 8192 bytes" \
        "$OWN the counts of MPI_Alltoallv differ from the plan's traffic" \
        "$OWN the plan has a traffic matrix, so it is not for MPI_Alltoall"
}

@test "MPI_Alltoallv with equal counts follows a plain plan, and is looked at less often while it cannot" {
    lines '1 1 1' '1 1 1' '1 1 1' >ones
    damaged -o plan
    on 0 2 4
    read -ra eight <<<'go go go go go go go go'
    same "$(exchanges matrix=ones go bytes=96 go go go bytes=38400 go bytes=96 "${eight[@]}" bytes=38400 "${eight[@]}" go |
        xargs -n1 | uniq -c | xargs)" '1 plan 3 own 1 plan 15 own 2 plan'
    same "$(REPLANNED=1 followed 4)" 6
}

@test "Fortran programs follow the plan through both interfaces" {
    command -v gfortran >/dev/null || skip 'there is no Fortran compiler'
    mpifort "$ROOT/tests/support/mpi/user.f90" -o user
    damaged -o plan
    on {0..7}
    same "$(A2A_VERBOSE=1 run_ranks ./user)" ''
    same "$(grep -o '. ranks follow' said | cut -c1 | xargs)" '8 7 6 5'
}
