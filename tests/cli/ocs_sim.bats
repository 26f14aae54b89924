#!/usr/bin/env bats
# ocs-sched sim, on cases that are worked by hand. At 10G, 1,250 bytes take a microsecond.

load ../support/common
load ../support/sim

# ends ARGUMENT...: when each flow of the file t ends, in microseconds, in order of id. The day is
# 90 us by default.
ends() {
    ocs-sched sim t --rate 10G --night 10us --flow-log log "$@" >/dev/null || return
    jq -sc 'sort_by(.id) | map(.end_s * 1e9 | round / 1e3)' log
}

result() {
    ocs-sched sim --json "${@:2}" | jq -ce "$1"
}

@test "one sender with a day's data for each of two" {
    rows id,src,dst,bytes a,0,1,112500 b,0,2,112500
    same "$(ends --algo scst)" '[100,200]'
    # Both listen at once, and get half. Nothing changes after that, so there is no second night.
    same "$(ends --algo scft)" '[190,190]'
    same "$(ends --algo fcft)" '[190,190]'
    same "$(ends --algo packet)" '[180,180]'
    same "$(ends --algo packet --oversubscription 40:1)" '[7200,7200]'
    same "$(ends --algo best | jq -c sort)" '[100,200]'
    same "$(result '[.flows, .makespan_s, .ideal_s, .efficiency, .utilization, .fct_s.mean, .fct_s.p50, .fct_s.p99, .longest_wait_s]' t --algo scst)" \
        '[2,0.0002,0.00018,0.9,0.3,0.00015,0.0001,0.0002,0.00011]'
    has "$(ocs-sched sim t --algo scst | xargs)" 'makespan 200 us at best 180 us by packet, 1:1 180 us efficiency 90%'
}

@test "two senders take turns at one receiver" {
    rows id,src,dst,bytes a,1,0,125000 b,2,0,12500
    same "$(ends --algo scst)" '[320,20]'
    same "$(ends --algo scft)" '[220,120]'
    same "$(ends --algo fcft)" '[140,120]'
    same "$(ends --algo packet)" '[110,20]'
    # A request, and then a grant before each night.
    same "$(ends --algo fcft --control-delay 2us)" '[148,126]'
    # The first night falls before the controller has heard, and the fourth is for a queue gone dry.
    same "$(ends --algo scft --control-delay 2us)" '[320,220]'
}

@test "under SCST the last of ten receivers waits nine days and ten nights" {
    rows src,dst,bytes 0,{1..10},1
    same "$(result .longest_wait_s t --algo scst --night 10us --day 90us)" 0.00091
}

@test "SCFT falls back to SCST above beta" {
    # Receivers 1 and 2 first listen to sender 3 together, unless it does.
    rows id,src,dst,bytes a,3,1,1250 b,3,2,1250
    same "$(ends --algo scft)" '[12,12]'
    same "$(ends --algo scft --beta 0.16)" '[111,211]'
}

@test "a flow waits for its start, for those it is after, and for its computing" {
    rows '{"id":"a","src":0,"dst":1,"bytes":12500}' '{"id":"b","src":1,"dst":1,"bytes":999,"after":["a"],"compute_s":5e-6}' \
        '{"id":"c","src":1,"dst":0,"bytes":1250,"after":["b"]}' '{"id":"d","src":1,"dst":0,"bytes":1250,"after":["a"],"start_s":0.001}'
    same "$(ends --algo packet)" '[10,15,16,1001]'
    # Receiver 0 still listens to sender 1 when d comes.
    same "$(ends --algo fcft)" '[20,25,36,1001]'
    same "$(result '[.flows, .local_flows, .bytes, .efficiency]' t --algo packet)" '[4,1,15000,1]'
}

@test "a hybrid steers small flows to its packet switch" {
    rows id,src,dst,bytes a,0,2,1250 b,0,2,25000
    same "$(ends --algo scst)" '[111,131]'
    same "$(ends --algo scst --packet-rate 1G)" '[10,130]'
    same "$(ends --algo scst --packet-rate 1G --small 25KB)" '[10,210]'
    same "$(result '[.small_bytes, .packet_flows, .packet_bytes]' t --packet-rate 1G)" '[12500,1,1250]'
}

@test "a planner's schedule takes in sim what plan says, or less" {
    ocs-sched gen lognormal --ports 12 >t
    for algo in best solstice eclipse bvn; do
        planned=$(ocs-sched plan t --algo $algo | jq -c '[.lower_bound_ns, .total_ns]')
        holds "$(result '.makespan_s * 1e9 | round' t --algo $algo) as \$t | $planned | .[0] <= \$t and \$t <= .[1]"
    done
}

@test "idle days cost nothing" {
    rows src,dst,bytes,start_s 0,1,1250,0 1,2,1250,1e8
    for algo in scst scft fcft best packet; do
        holds "$(result .fct_s.max t --algo $algo --night 1ns --day 1us --control-delay 1us) < 1e-5"
    done
}

@test "on the skewed task graph, FCFT beats SCFT, and SCFT beats SCST" {
    for seed in 1 2 3 4 5; do
        ocs-sched gen graph --ports 20 --seed $seed >t
        times=$(for algo in packet fcft scft scst; do result .makespan_s t --algo $algo --night 35us --day 70us; done | jq -sc .)
        holds "$times | length == 4 and . == unique"
    done
}

@test "no flows give an empty result, and bad usage is named" {
    : >t
    same "$(result '[.flows, .makespan_s, .utilization]' t)" '[0,0,0]'
    fails 2 "'tdma' is not packet, scst" ocs-sched sim t --algo tdma
    fails 2 '--small needs --packet-rate' ocs-sched sim t --small 1KB
    fails 2 'no FLOWS' ocs-sched sim
    rows src,dst,bytes 0,1,1000000000000
    fails 2 'over 60 years' ocs-sched sim t --algo packet --rate 1
    fails 3 'cannot write' ocs-sched sim t -o /dev/full
}

@test "another algorithm's option is refused, even with its default value" {
    rows src,dst,bytes 0,1,1250
    ocs-sched sim t --algo scft --beta 63%
    ocs-sched sim t --algo packet --oversubscription 1
    fails 2 'no chosen algorithm uses --beta' ocs-sched sim t --algo fcft --beta 63%
    fails 2 'no chosen algorithm uses --oversubscription' ocs-sched sim t --algo scft --oversubscription 1
    fails 2 'no chosen algorithm uses --beta' ocs-sched emulate --algo fcft --beta 50% --for 1ms
}

@test "a circuit that does not change pays no night, under any scheduler" {
    # Three days' data, and then a flow that finds its circuit in place.
    rows id,src,dst,bytes,after,compute_s a,0,1,337500,, b,0,1,12500,a,0.000015
    for algo in scst scft fcft best bvn solstice eclipse; do
        for which in all changed; do
            same "$algo $(ends --algo $algo --reconfigure $which)" "$algo [280,305]"
        done
    done
    same "$(ends --algo best --reconfigure all --day 50us)" '[280,305]'
    # Days of this length would be too many for one plan.
    same "$(ends --algo best --night 1s --day 1ns 2>/dev/null)" '[1000270,1000295]'
    same "$(result '[.day_ns, .switches, .reconfigure]' t --algo best)" '[null,1,"changed"]'
}

@test "a change darkens the other circuits only under --reconfigure all" {
    # While a is sent, b and then c need a new circuit at the start of a night.
    rows id,src,dst,bytes,start_s a,0,1,337500,0 b,2,3,1250,0.0001 c,3,2,1250,0.0002
    for algo in scft fcft; do
        same "$(ends --algo $algo)" '[280,111,211]'
        same "$(ends --algo $algo --reconfigure all)" '[300,111,211]'
    done
}

@test "on a ring, every planner is within 2% of FCFT" {
    for ports in 7 20; do
        ocs-sched gen ring --ports $ports >t
        for options in '' '--reconfigure all' '--switches 3'; do
            # shellcheck disable=SC2086 # several words
            holds "$(ocs-sched compare t --sim --algo fcft,best,bvn,solstice,eclipse $options --json) |
                .results[1:] | map(.makespan_s) | length == 5 and max <= 1.02 * .[0]"
        done
    done
}

@test "several switches serve several senders at once, or one sender faster" {
    rows id,src,dst,bytes a,1,0,250000 b,2,0,250000
    for algo in scst scft fcft best; do
        same "$algo $(ends --algo $algo --switches 2)" "$algo [210,210]"
    done
    same "$(ends --algo packet --switches 2)" '[200,200]'
    same "$(result '[.switches, .ideal_s, .baseline_s, .utilization * 63 | . * 1e6 | round]' t --switches 2)" '[2000000,200,200,20000000]'
    rows id,src,dst,bytes a,0,1,500000
    for algo in scst scft fcft best; do
        same "$algo $(ends --algo $algo --switches 4)" "$algo [110]"
    done
    # Five shifts on two switches: 0 reaches 5 on the third day, and then on the fifth.
    rows id,src,dst,bytes a,0,5,125000
    same "$(ends --algo scst --switches 2)" '[420]'
    fails 2 '--switches' ocs-sched sim t --switches 0
    fails 2 '64' ocs-sched sim t --switches 65
}

@test "a coflow takes from when its first flow is ready until its last has ended" {
    rows id,src,dst,bytes,start_s,coflow a,0,1,12500,1,x b,2,3,25000,1.00001,x c,4,5,125000,0,y d,6,7,1e6,0,
    same "$(result '[.coflows, .cct_s.mean, .cct_s.max]' t --algo packet --flow-log log)" '[2,6.5e-05,0.0001]'
    same "$(jq -sc 'map([.id, .coflow, .cct_s])' log)" '[["c","y",0.0001],["d",null,null],["a","x",null],["b","x",3e-05]]'
    has "$(ocs-sched sim t --algo packet | xargs)" 'of coflows mean 65 us'
    has "$(ocs-sched compare t --sim --algo fcft | xargs)" 'p99 fct mean cct p99 cct utilization'
    same "$(ocs-sched compare t --sim --algo fcft --json | jq -c '.results | map(.cct_s.max)')" '[0.0001,0.00011]'
    rows src,dst,bytes,coflow 0,1,1250,NA 1,0,1250,#N/A
    same "$(result '[.coflows, .cct_s]' t)" '[0,null]'
    has "$(ocs-sched compare t --sim --algo fcft | xargs)" 'p99 fct utilization'
}

@test "each line of a trace and each generated shuffle is a coflow, also after conversion" {
    # The second has the first one's id, and the third stays on its port.
    rows '4 3' '7 0 2 0 1 1 2:1' '7 10 1 0 2 1:1 3:1' '9 20 1 3 1 3:5'
    same "$(result '[.coflows, .cct_s.mean, .cct_s.max]' t --algo packet)" '[3,0.0008,0.0016]'
    same "$(ocs-sched demand t --as flows | jq -sc 'map(.coflow)')" '["7","7","7@3","7@3","9"]'
    ocs-sched gen coflows --flows 300 --span 10ms >generated
    for file in t generated; do
        same "$(ocs-sched demand $file --as flows | result '[.coflows, .cct_s]' -)" "$(result '[.coflows, .cct_s]' $file)"
    done
    same "$(result .coflows generated)" "$(jq -s 'map(.start_s) | unique | length' generated)"
}

@test "the bound counts a packet switch alongside" {
    rows src,dst,bytes 0,1,125000 0,2,12500
    same "$(result '[.ideal_s, .makespan_s]' t --night 0 --packet-rate 1G --small 12500)" '[0.0001,0.0001]'
}

@test "a flow that waits for none still computes, and the log has the ports' names" {
    rows src_ip,dst_ip,bytes,start_s,compute_s web,db,1250,1,0.5
    ocs-sched sim t --algo packet --flow-log log
    same "$(jq -c '[.src, .dst, .ready_s, .end_s]' log)" '["web","db",1.5,1.500001]'
}

@test "a late start does not blur the ideal" {
    rows src,dst,bytes,start_s 0,1,125,900000000
    same "$(result '[.ideal_s, .makespan_s] | map(. * 1e9 | round)' t --algo packet)" '[100,100]'
}

@test "a flow that would take too many days to simulate is refused" {
    rows src,dst,bytes 0,2,2e15
    for algo in scst scft; do
        fails 2 'more days than the limit of 10^10' ocs-sched sim t --algo $algo
    done
    same "$(result .makespan_s t --algo fcft)" 1600000
    echo 1,2,2e15 >>t
    fails 2 'more days than the limit of 10^10' ocs-sched sim t --algo fcft
}

@test "a window waits for acknowledgements over the reverse circuit" {
    # Three windows of 20 us each. With three ports, 0 reaches 1 on every second day.
    rows id,src,dst,bytes a,0,1,72000
    same "$(ends --algo scst --ports 3)" '[67.6]'
    same "$(ends --algo scst --ports 3 --window 24KB)" '[429.2]'
    same "$(ends --algo scst --ports 3 --window 72KB)" '[67.6]'
    # The first acknowledgement asks for a circuit after 1.2 us, which is up before the window is spent.
    same "$(ends --algo fcft --window 24KB)" '[67.6]'
    same "$(ends --algo packet --window 24KB)" '[57.6]'
    # Acknowledgements take a packet switch alongside, and are not counted as its flows.
    same "$(ends --algo scst --ports 3 --window 24KB --packet-rate 1G)" '[67.6]'
    same "$(ends --algo scst --ports 3 --window 24KB --packet-rate 1G --small 0)" '[429.2]'
    same "$(result '[.window_bytes, .bytes, .packet_flows]' t --window 24KB --packet-rate 1G)" '[24000,72000,0]'
}

@test "a window that is empty, or makes too many segments, is refused" {
    rows src,dst,bytes 0,1,1e14
    fails 2 'from 1 byte to 1TB' ocs-sched sim t --window 0
    fails 2 'more segments than the limit' ocs-sched sim t --window 64KB
    fails 2 'need --sim' ocs-sched compare t --window 64KB
}

@test "a planner whose circuits stay lit has no day, and says so if it is given one" {
    lines src,dst,bytes 0,1,50000 >t
    hybrid=(t --algo best --packet-rate 1G --json)
    ocs-sched sim "${hybrid[@]}" >expected
    fails 0 '--day is ignored' ocs-sched sim "${hybrid[@]}" --day 1ms
    same "$(printed)" "$(cat expected)"
    fails 0 '--day is ignored' ocs-sched compare --sim "${hybrid[@]}" --day 1ms,2ms
    same "$(printed | jq -c '[.results[1:][] | .day_ns, .small_bytes]')" '[null,12500]'
    fails 2 'eclipse use --day only with --reconfigure all' ocs-sched sim "${hybrid[@]}" --day 1ms --reconfigure changed
    fails 2 'eclipse use --day only with --reconfigure all' ocs-sched compare --sim "${hybrid[@]}" --day 1ms --reconfigure changed
    same "$(ocs-sched sim "${hybrid[@]}" --day 1ms --reconfigure all 2>&1 | jq .small_bytes)" 126250
    same "$(ocs-sched compare t --sim --algo fcft,best --day 1ms,2ms --json 2>&1 | jq -c '[.results[1:][].day_ns]')" \
        '[1000000,2000000,null]'
}
