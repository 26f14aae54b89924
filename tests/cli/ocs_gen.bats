#!/usr/bin/env bats
# ocs-sched gen. At 10G, 1,250 bytes take a microsecond.

load ../support/common
load ../support/sim

# flows FILTER ARGUMENT...: what jq makes of the array of flows.
flows() {
    ocs-sched gen "${@:2}" >t && jq -sc "$1" t
}

# makespan ARGUMENT...: on a packet switch, in microseconds.
makespan() {
    ocs-sched gen "$@" >t && ocs-sched sim t --algo packet --json | jq '.makespan_s * 1e9 | round / 1e3'
}

@test "a skewed demand has 3 ms at each port, and scales with the rate" {
    ocs-sched gen skewed --ports 24 | ocs-sched demand - >t
    holds "$(jq '.bytes | length == 24 and all((., transpose)[]; add / 3.75e6 | . > 0.95 and . < 1.05)' t)"
    holds "$(jq '.bytes | all(map(select(. > 0)) | length <= 16)' t)"
    near "$(ocs-sched gen skewed --ports 24 --rate 100G | jq '.bytes | flatten | add')" \
        "10 * $(jq '.bytes | flatten | add' t)" 1e-5
}

@test "a log-normal demand has 12 entries a port, of 150 us times e^0.5 on average" {
    near "$(ocs-sched gen lognormal --ports 256 | jq '.bytes | flatten | add / 256 / 12')" '187500 * (0.5 | exp)' 0.1
}

@test "all-to-all has every pair in each round, and a join for each port between rounds" {
    same "$(flows 'map([.src, .dst, .bytes, .after])' all-to-all --ports 2 --size 7 --rounds 2)" \
        '[[0,1,7,null],[1,0,7,null],[0,0,0,[1,2]],[1,1,0,[2,1]],[0,1,7,[3]],[1,0,7,[4]]]'
    same "$(flows 'map(select(.bytes > 0)) | group_by(.src, .dst) | map(length) | [length, unique]' \
        all-to-all --ports 5 --rounds 3)" '[20,[3]]'
    # Three rounds of 4 x 10 us, and two of computing.
    same "$(makespan all-to-all --ports 5 --rounds 3 --size 12500 --compute 100us)" 320
}

@test "a ring passes on the very piece that it got" {
    same "$(flows 'map([.src, .dst, .bytes] + .after)' ring --ports 3 --size 10 --rounds 1)" \
        '[[0,1,4],[1,2,3],[2,0,3],[0,1,3,3],[1,2,4,1],[2,0,3,2],[0,1,3,6],[1,2,3,4],[2,0,4,5],[0,1,4,9],[1,2,3,7],[2,0,3,8]]'
    # Two rounds of 6 steps of 10 us.
    same "$(makespan ring --ports 4 --rounds 2 --size 50KB --compute 100us)" 220
}

@test "a stencil's neighbours are those on the squarest torus" {
    first='map(select(.src == 0).dst) | sort'
    same "$(flows "$first" stencil --rounds 1 --ports 12)" '[1,3,4,8]'
    same "$(flows "$first" stencil --rounds 1 --ports 6)" '[1,2,3]'
    same "$(flows "$first" stencil --rounds 1 --ports 4)" '[1,2]'
    same "$(flows "$first" stencil --rounds 1 --ports 7)" '[1,6]'
    same "$(flows "$first" stencil --rounds 1 --ports 2)" '[1]'
    # shellcheck disable=SC2016 # jq's variables
    holds "$(flows '. as $all | map(select(.bytes == 0)) | length == 24 and all(.src as $port | .after | unique |
        map($all[. - 1] | select(.src == $port or .dst == $port)) | length == 8)' stencil --ports 12 --rounds 3)"
    same "$(makespan stencil --ports 9 --rounds 2 --size 12500 --compute 0)" 80
}

@test "a fan-out takes what equation 1 says, if the switch has no delay" {
    sizes=(--request-size 3000 --size 15000)
    same "$(makespan fanout --ports 11 --rounds 1 --compute 0 "${sizes[@]}")" 144
    same "$(ocs-sched model --backends 10 --switch-delay 0 --request-size 3000 --response-size 15000 --json |
        jq '.request.packet_s * 1e9 | round')" 144000
    same "$(makespan fanout --ports 11 --rounds 3 --compute 6us "${sizes[@]}")" 450
    same "$(flows 'map(select(.bytes == 1500).dst) | [length, (unique | length), min]' fanout --ports 9 --degree 2 --rounds 50)" '[100,8,1]'
}

@test "the graph is a tree of 85 tasks on 20 ports, whose sizes are skewed" {
    same "$(flows 'group_by(.after | length) | map([(.[0].after | length), length])' graph --ports 20 --rounds 1)" '[[0,64],[4,21]]'
    same "$(jq -sc 'group_by(.src) | map(length) | [length, min, max]' t)" '[20,4,5]'
    # shellcheck disable=SC2016 # jq's variables
    holds "$(jq -s '. as $all | all(.src as $port | .after // [] | all($all[. - 1].dst == $port))' t)"
    same "$(flows 'map(.after)' graph --tasks 4 --degree 2 --rounds 2)" '[null,null,[1],[3,2],[4],[4],[5],[7,6]]'
    quantiles=$(flows 'map(.bytes) | sort | [.[2500], .[4207]]' graph --tasks 5000 --rounds 1 --size 1KB)
    near "${quantiles}[0]" 1000 0.1
    near "${quantiles}[1]" '1000 * (1 | exp)' 0.1
}

@test "coflows are just as many as asked, in order of arrival, and heavy-tailed" {
    for count in 1 2 777; do
        same "$(flows length coflows --ports 150 --flows $count)" $count
    done
    holds "$(flows 'all(has("after") | not) and (map(.start_s) | . == sort and min < 10 and max > 590 and max <= 600)
        and (map(.bytes) | sort | (.[-2000:] | add) > add / 2)' coflows --ports 10 --flows 20k --span 10m)"
    same "$(flows 'map(.start_s) | unique' coflows --flows 100 --span 0)" '[null]'
}

@test "every kind follows from its seed, and sim reads it" {
    for kind in skewed lognormal all-to-all ring stencil fanout graph coflows; do
        ocs-sched gen $kind --ports 6 --seed 5 -o t
        ocs-sched gen $kind --ports 6 --seed 5 | cmp - t
        same "$(ocs-sched sim t --algo packet --json | jq .ports)" 6
    done
    for kind in skewed lognormal fanout graph coflows; do
        [ "$(ocs-sched gen $kind --seed 1 | cksum)" != "$(ocs-sched gen $kind --seed 2 | cksum)" ]
    done
}

@test "flows are streamed" {
    same "$(ocs-sched gen all-to-all --ports 4096 --rounds 1G | head -1)" '{"id":1,"src":0,"dst":1,"bytes":100000}'
}

@test "bad usage of gen is named" {
    fails 2 'no KIND' ocs-sched gen
    fails 2 "'mesh' is not skewed, lognormal, all-to-all" ocs-sched gen mesh
    fails 2 'one argument too many' ocs-sched gen ring 4
    fails 2 'from 2 to 4096' ocs-sched gen ring --ports 4097
    fails 2 'from 2 to 4096' ocs-sched gen ring --ports 1
    fails 2 'ring has no use for --flows' ocs-sched gen ring --flows 5
    fails 2 'skewed has no use for --compute' ocs-sched gen skewed --compute 0
    fails 2 'from 1 byte to 1TB' ocs-sched gen ring --size 0
    fails 2 '--degree must be below --ports' ocs-sched gen fanout --ports 4 --degree 4
    fails 3 'cannot write' ocs-sched gen ring -o /dev/full
}
