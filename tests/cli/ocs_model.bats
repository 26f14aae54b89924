#!/usr/bin/env bats
# ocs-sched model, on the paper's sound figures and on cases worked by hand; and the figures.

load ../support/common
load ../support/sim

model() {
    ocs-sched model --json "${@:2}" | jq -c "$1"
}

# The packet core takes 100 x (8 + 2 x 1) = 1,000 W, and the hybrid 20 x 8 + 20 x 1 + 120 x 1 = 300 W.
# The servers take 400 W.
SMALL=(--servers 100 --server-power 4 --packet-port-power 8W --circuit-port-power 1000mW --wavelengths 4
    --circuit-share 80% --runtime 10s)

@test "the paper's core takes 819 kW, or 950 kW with transceivers" {
    same "$(model '.packet | [.packet_ports, .packet_ports_w, .core_w]')" '[65536,819200,950272]'
    has "$(ocs-sched model | tr -s ' ')" 'core power 950.3 kW 155.8 kW'
}

@test "its core of 100G, for servers of 40G, takes 4,500 kW" {
    same "$(model '.packet | [.packet_ports, .core_w]' --packet-rate 100G --server-rate 40G --packet-port-power 170)" \
        '[26214.4,4508876.8]'
}

@test "equation 3 gives 8.2 fragments for nights of 1 us" {
    near "$(model .request.break_even_fragments --night 1us)" '(1 + 2.4 + 0.5 + 1) / 0.6' 1e-8
    has "$(ocs-sched model --night 1us)" '8.2 fragments, or 12.25 kB'
    same "$(model '.request | [.break_even_fragments, .break_even_bytes, .crossover_fragments]' --speedup 1)" '[null,null,null]'
    has "$(ocs-sched model --speedup 0.5)" never
}

@test "equations 1 and 2 count whole fragments, and meet at the crossover" {
    # P is 1 us, and C is 2 + 1 + 2.
    given=(--fragment-size 1250 --switch-delay 1us --schedule-time 2us --night 5us --speedup 4 --backends 3)
    times='.request | [.control_delay_s, .packet_s, .circuit_s] | map(. * 1e9 | round / 1e3)'
    same "$(model "$times" "${given[@]}" --request-size 1251 --response-size 10KB)" '[5,36,72]'
    same "$(model "$times" "${given[@]}" --request-size 10KB --response-size 1251)" '[5,36,72]'
    same "$(model .request.crossover_fragments "${given[@]}")" 12
    same "$(model "$times" "${given[@]}" --request-size 15KB --response-size 15KB)" '[5,78,78]'
}

@test "a hybrid that halves the power breaks even at twice the runtime" {
    bills='[.packet, .hybrid | .total_w, .runtime_s, .energy_j]'
    same "$(model "$bills" "${SMALL[@]}" --network-share 50% --efficiency 50%)" '[1400,10,14000,700,15,10500]'
    same "$(model '[.saving, .break_even_efficiency]' "${SMALL[@]}" --network-share 25% --efficiency 50%)" '[0.375,0.2]'
    same "$(model '.saving | fabs < 1e-9' "${SMALL[@]}" --network-share 25% --efficiency 20%)" true
    has "$(ocs-sched model "${SMALL[@]}" --network-share 1 --efficiency 25% | tr -s ' ')" 'energy it adds 100%'
    same "$(model .break_even_efficiency "${SMALL[@]}" --circuit-port-power 1kW)" null
    fails 2 'take no power' ocs-sched model --server-power 0 --packet-port-power 0 --transceiver-power 0
}

@test "the efficiency comes from sim" {
    # A night of 10 us, and then 40 us of sending.
    rows src,dst,bytes 0,1,50000
    ocs-sched sim t --algo scst --json -o result
    same "$(model '[.efficiency, .hybrid.runtime_s]' --sim - --network-share 100% <result)" '[0.8,500]'
    same "$(ocs-sched model --sim result)" "$(ocs-sched model --efficiency 80%)"
    fails 2 'not both' ocs-sched model --sim result --efficiency 1
    fails 2 'would replace the input' ocs-sched model --sim result --energy-svg ./result
    # shellcheck disable=SC2094 # which is the mistake
    fails 2 'would replace the input' ocs-sched model --sim - -o result <result
    echo '{"format":"ocs-sim/2"}' >result
    fails 2 'result: the format is ocs-sim/2' ocs-sched model --sim result
    echo '{"format":"ocs-sim/1","efficiency":"high"}' >result
    fails 2 'result: "efficiency" is not a number' ocs-sched model --sim result -o out
    [ ! -e out ]
}

@test "the charts have the user's own night and efficiency" {
    ocs-sched model --night 35us --efficiency 64% --request-svg r.svg --energy-svg e.svg -o table
    xmllint --noout r.svg e.svg
    grep -q 'nights of 35 us' r.svg
    grep -q '64% efficient' e.svg
    fails 2 'two outputs' ocs-sched model --request-svg a --energy-svg ./a
    fails 2 'two outputs' ocs-sched model --request-svg -
    fails 3 'cannot write' ocs-sched model --request-svg /dev/full -o other
    [ ! -e other ]
}

@test "bad usage of model is named" {
    fails 2 '--efficiency: it must be above 0' ocs-sched model --efficiency 0
    fails 2 'write a share as in' ocs-sched model --network-share 10
    fails 2 'is not a power' ocs-sched model --server-power -3
    fails 2 '--fragment-size: it must be above 0' ocs-sched model --fragment-size 0
    fails 2 'goes after --sim' ocs-sched model result.json
}

@test "the paper's figures are drawn, for each workload" {
    "$ROOT/examples/optical-figures.sh" --small out
    same "$(find out -name '*.svg' | wc -l)" 12
    xmllint --noout out/figure-{3,6}.svg out/figure-{14,15}-{all-to-all,ring,stencil,fanout,graph}.svg
    holds "$(jq '.packet.total_w / 1e6 | . > 18.2 and . < 18.3' out/figure-3.json)"
    holds "$(jq '.results | map(select(.algo == "scst").day_ns) == [61000, 300000]' out/figure-14-graph.json)"
    holds "$(jq '.results | map(.speedup) | length == 4 and .[0] == 1 and . == unique' out/figure-15-graph.json)"
}
