#!/usr/bin/env bats
# Planning, checking and drawing for several switches, and for circuits that stay lit. At 10G a
# nanosecond carries 1.25 bytes.

load ../support/common
load ../support/schedules

# write_switches RECONFIGURE TOTAL_NS DAYS...: for three ports. Each DAYS is one switch's, as pairs
# of a duration and the senders.
write_switches() {
    lines "${@:3}" | jq -cs "{format: \"ocs-schedule/2\", ports: 3, rate_bps: 1e10, night_ns: 10000, total_ns: $2,
        reconfigure: \"$1\", switches: map({days: map({duration_ns: .[0], from: .[1]})})}" >schedule
}

checked() {
    ocs-sched check schedule demand --json | jq -c "$1"
}

# planned FILTER ARGUMENT...: the schedule passes check, and jq prints a part of it.
planned() {
    ocs-sched plan demand "${@:2}" -o schedule && ocs-sched check schedule demand >/dev/null && jq -c "$1" schedule
}

@test "only one switch that darkens all circuits is written in the first format" {
    write_rotation
    same "$(planned .format)" '"ocs-schedule/1"'
    ocs-sched plan demand --switches 1 --reconfigure all | cmp - schedule
    same "$(planned '[.format, .reconfigure, .days, (.switches | length)]' --reconfigure changed)" \
        '["ocs-schedule/2","changed",null,1]'
    same "$(planned '[.format, .reconfigure, .days, (.switches | length)]' --switches 64)" \
        '["ocs-schedule/2","all",null,64]'
}

@test "two switches take one rotation each, with every algorithm" {
    write_rotation
    for algo in best scst bvn solstice eclipse; do
        for which in all:90000 changed:100000; do
            same "$(planned '[.total_ns, .lower_bound_ns, (.switches | map(.days | map(.duration_ns)))]' \
                --algo $algo --switches 2 --reconfigure "${which%:*}")" "[100000,100000,[[${which#*:}],[${which#*:}]]]"
        done
    done
}

@test "the bound counts the nights of a pair that one switch cannot carry" {
    lines '0 375000 1250' '0 0 0' '0 0 0' >demand
    same "$(planned '[.total_ns, .lower_bound_ns]' --switches 2)" '[165500,165500]'
    same "$(checked .lower_bound_ns)" 165500
}

@test "only nights that darken all circuits count against the busiest port" {
    lines '0 0 0 0 0 250000' '0 0 1250 1250 1250 0' >demand
    for _ in 1 2 3 4; do echo 0 0 0 0 0 0; done >>demand
    same "$(planned '[.total_ns, .lower_bound_ns]' --switches 2)" '[115000,115000]'
    same "$(planned '[.total_ns, .lower_bound_ns]' --switches 2 --reconfigure changed)" '[110000,110000]'
}

@test "a number of switches or a kind of reconfiguration that does not exist is refused" {
    write_rotation
    for count in 0 -1 65 1.5; do
        fails 2 '--switches' ocs-sched plan demand --switches $count
    done
    fails 2 64 ocs-sched plan demand --switches 65
    fails 2 "'some' is not all or changed" ocs-sched plan demand --reconfigure some
}

@test "where circuits stay lit, only scst takes a day" {
    write_rotation
    for algo in best bvn solstice eclipse; do
        fails 2 'eclipse use --day only with --reconfigure all' ocs-sched plan demand --reconfigure changed --day 45us --algo $algo
        fails 2 'eclipse use --day only with --reconfigure all' ocs-sched compare demand --reconfigure changed --day 45us --algo $algo
    done
    same "$(planned .total_ns --reconfigure changed --day 45us --algo scst)" 220000
    same "$(ocs-sched compare demand --reconfigure changed --day 45us,90us --algo best,scst --json |
        jq -c '[.results[] | [.algo, .day_ns]]')" '[["best",null],["scst",45000],["scst",90000]]'
}

@test "a new circuit's night runs on through the next days, while the others stay lit" {
    lines '0 50000 0' '0 0 0' '25000 0 0' >demand
    write_switches changed 50000 '[[20000, [-1,0,-1]], [3000, [2,0,-1]], [27000, [2,0,-1]]]'
    same "$(checked '[.valid, .switches, .reconfigure, .day_count, .lower_bound_ns]')" '[true,1,"changed",3,50000]'
    same "$(checked '.duty_cycle * 150 | round')" 130
    sed -i 's/^25000/25001/' demand
    fails 1 '1 of the 25001 bytes from sender 2 to receiver 0' ocs-sched check schedule demand
    write_switches changed 50000 '[[20000, [-1,0,-1]], [0, [2,-1,-1]], [30000, [2,0,-1]]]'
    fails 1 '12500 of the 50000 bytes from sender 0 to receiver 1' ocs-sched check schedule demand
}

@test "a listener that is still dark takes no share of a multicast" {
    lines '0 31250 6250' '0 0 0' '0 0 0' >demand
    write_switches changed 40000 '[[20000, [-1,0,-1]], [20000, [-1,0,0]]]'
    ocs-sched check schedule demand --multicast
    sed -i 's/6250/6251/' demand
    fails 1 'unserved' ocs-sched check schedule demand --multicast
}

@test "a last fraction of a bit, which multicast forgives, refutes no bound" {
    lines '0 1 0' '0 0 0' '0 0 0' >demand
    write_switches changed 18000 '[[17500, [-1,0,-1]], [500, [-1,0,-1]]]'
    jq '.rate_bps = 1e6 | .lower_bound_ns = 18000' schedule | ocs-sched check - demand --multicast
}

@test "each kind of damage to the second format is refused, and named" {
    write_rotation
    write_switches all 100000 '[[90000, [2,0,1]]]' '[[90000, [1,2,0]]]'
    same "$(ocs-sched check schedule demand | tr -s ' ')" "$(lines 'schedule valid' 'ports 3' 'switches 2' 'reconfigure all' \
        'days 2' 'total 100 us' 'lower bound 100 us' 'ratio 1.000' 'duty cycle 90%' 'utilization 90%' 'bytes 675000')"
    jq '{switches} + .' schedule | ocs-sched check - demand
    while IFS='|' read -r status change message; do
        jq "$change" schedule >damaged
        fails "$status" "$message" ocs-sched check damaged demand
    done <<'END'
1|.switches[1].days[0].from = [1,0,0]|switch 1, day 0: sender 0 has receivers 1 and 2
1|.switches[1].days[0].duration_ns += 1|the nights and days of the switch that ends last add up to 100001
1|.switches[0].days = []|112500 of the 112500 bytes from sender 0 to receiver 1
1|.reconfigure = "changed"|12500 of the 112500 bytes
2|.switches[1].days[0].from[2] = 3|switch 1, day 0: the sender of receiver 2 must be -1 or a port below 3
2|.switches[1] = [1]|switch 1 must be an object with an array "days"
2|.switches = 2|"switches" must be an array of 1 to 64 switches
2|.switches = []|"switches" must be an array of 1 to 64 switches
2|.switches += [limit(63; repeat({days: []}))]|"switches" must be an array of 1 to 64 switches
2|del(.reconfigure)|"reconfigure" must be "all" or "changed"
2|del(.format)|"switches" needs "format":"ocs-schedule/2"
END
    fails 2 'switch 0: "days" is given twice' ocs-sched check <(sed 's/{"days":/&[],"days":/' schedule) demand
}

@test "in the first format, the second's keys mean nothing" {
    write_rotation
    same "$(jq '{switches: ["a", {days: [1]}], reconfigure: "changed"} + .' schedule | ocs-sched check - demand)" \
        "$(ocs-sched check schedule demand)"
}

@test "a schedule stored in format 2 is still read whole" {
    stored=$ROOT/tests/cli/stored/schedule
    same "$(ocs-sched check "$stored-2.json" "$stored-1.csv" --json |
        jq -c '[.total_ns, .lower_bound_ns, .switches, .reconfigure, .day_count]')" '[45000,45000,2,"changed",5]'
}

@test "a picture has a panel for each switch, and one bar for a circuit that stays lit" {
    stored=$ROOT/tests/cli/stored/schedule
    ocs-sched plot "$stored-2.json" "$stored-1.csv" -o svg
    for text in 'Schedule: 5 days on 2 switches of 3 ports in 45 us' 'for circuits that change' 'switch 0' 'switch 1'; do
        has "$(texts <svg)" "$text"
    done
    same "$(xmllint --xpath '//*[@font-size = "11" and @text-anchor = "middle"]/*/text()' svg | sort | xargs)" 'cache db db web web web'
    same "$(grep '^<path fill="#50555e"' svg | head -1 | tr -cd z | wc -c)" 6
    has "$(ocs-sched plot "$stored-2.json" --days 1 | texts)" 'other days'
    fails 2 '--days: the schedule has 3 on a switch at most' ocs-sched plot "$stored-2.json" --days 3
    ocs-sched gen skewed --ports 40 | ocs-sched plan - --algo solstice --switches 32 | ocs-sched plot - -o svg
    has "$(texts <svg)" 'the mean of the switches'
}
