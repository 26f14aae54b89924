#!/usr/bin/env bats
# ocs-sched plan, against answers that are known.

load ../support/common

# planned FILTER DEMAND ARGUMENT...: the schedule passes check, and jq prints a part of it.
planned() {
    ocs-sched plan "${@:2}" -o schedule.json && ocs-sched check schedule.json "$2" >/dev/null &&
        jq -c "$1" schedule.json
}

all_to_all() {
    printf '0,112500,112500\n112500,0,112500\n112500,112500,0\n' >demand.csv
}

@test "every algorithm serves a uniform demand in two days" {
    all_to_all
    for algo in best scst bvn solstice eclipse; do
        same "$(planned '[.format,.algo,.ports,.rate_bps,.night_ns,.total_ns,.lower_bound_ns]' demand.csv --algo $algo)" \
            "[\"ocs-schedule/1\",\"$algo\",3,10000000000,10000,200000,200000]"
        same "$(jq -c '.days | sort_by(.from)' schedule.json)" \
            '[{"duration_ns":90000,"from":[1,2,0]},{"duration_ns":90000,"from":[2,0,1]}]'
    done
}

@test "scst keeps its order and its day, even when a shift has nothing to carry" {
    printf '0,0,2000\n0,0,0\n0,0,0\n' >demand.csv
    same "$(planned '[.total_ns,.days[].from]' demand.csv --algo scst --day 1us)" \
        '[44000,[2,0,1],[1,2,0],[2,0,1],[1,2,0]]'
}

@test "for the others --day is the longest day" {
    printf '0,125000\n0,0\n' >demand.csv
    for algo in best bvn solstice eclipse; do
        same "$(planned '[.days[].duration_ns] | sort' demand.csv --algo $algo --day 40us)" '[20000,40000,40000]'
        same "$(planned .days demand.csv --algo $algo)" '[{"duration_ns":100000,"from":[-1,0]}]'
    done
}

@test "multicast serves a fan-out after one night" {
    printf '0,1250,2500,3750\n0,0,0,0\n0,0,0,0\n0,0,0,0\n' >demand.csv
    same "$(planned '[.multicast,.total_ns,.lower_bound_ns]' demand.csv)" '[false,36000,36000]'
    same "$(planned '[.multicast,.total_ns,.lower_bound_ns,.days[].from]' demand.csv --multicast)" \
        '[true,16000,16000,[-1,0,0,0]]'
}

@test "a packet switch takes all that is too small for a night" {
    printf '0,100\n200,0\n' >demand.csv
    same "$(planned '[.packet_rate_bps,.total_ns,.days]' demand.csv --packet-rate 1G)" '[1000000000,1600,[]]'
}

@test "an empty demand, or one port, gives an empty schedule" {
    printf '0,0\n0,0\n' >empty.csv
    echo 7 >one.csv
    for algo in best scst bvn solstice eclipse; do
        for demand in empty.csv one.csv; do
            same "$(planned '[.total_ns,.lower_bound_ns,.days]' $demand --algo $algo)" '[0,0,[]]'
        done
    done
}

@test "labels come through" {
    printf 'src,dst,bytes\n"a ""b""",é,1000\n' >flows.csv
    same "$(planned .labels flows.csv)" '["a \"b\"","é"]'
}

@test "a pipe and a file give the same bytes" {
    ocs-sched gen lognormal --ports 24 -o demand.json
    same "$(planned '.total_ns < 1.1 * .lower_bound_ns' demand.json)" true
    ocs-sched plan - <demand.json | cmp - schedule.json
}

@test "bad usage and absurd schedules are refused, and leave the output alone" {
    all_to_all
    echo old >kept
    fails 2 'no DEMAND' ocs-sched plan
    fails 2 'too many' ocs-sched plan demand.csv demand.csv
    fails 2 solstice ocs-sched plan demand.csv --algo fcft
    fails 2 demand.csv ocs-sched plan demand.csv -o demand.csv
    fails 2 'try a longer --day' ocs-sched plan demand.csv --rate 1k --algo scst -o kept
    same "$(cat kept)" old
}
