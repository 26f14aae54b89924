#!/usr/bin/env bats
# ocs-sched compare and plot.

load ../support/common
load ../support/schedules

# compared JQ-FILTER ARGUMENT...
compared() {
    ocs-sched compare --json "${@:2}" | jq -c "$1"
}

# widths FILL [OPACITY]: of the rectangles of one colour, in the file svg.
widths() {
    grep "<path fill=\"$1\" ${2:+fill-opacity=\"$2\" }d=" svg | grep -Eo 'h[0-9.]+' | tr -d h | xargs
}

@test "each planner's row is what plan and check say" {
    ocs-sched compare "$ROOT/schedules/skewed.csv" --night 35us --packet-rate 1G --json >all
    same "$(jq -r '.results[].algo' all | xargs)" 'best scst bvn solstice eclipse'
    for algo in best scst bvn solstice eclipse; do
        ocs-sched plan "$ROOT/schedules/skewed.csv" --night 35us --packet-rate 1G --algo $algo -o plan
        same "$(jq -c ".results[] | select(.algo == \"$algo\") | [.total_ns, .lower_bound_ns, .day_count]" all)" \
            "$(jq -c '[.total_ns, .lower_bound_ns, (.days | length)]' plan)"
    done
}

@test "a sweep of the day, in order and each once" {
    write_rotation
    # Each pair needs 90 us: three weeks of days of 30 us, two of 45 us, or one of 90 us.
    same "$(ocs-sched compare demand --algo scst,scst --day 90us,30us:45us:15us --day 30us | tr -s ' ')" "$(lines \
        'algorithm day total bound ratio days duty cycle utilization' 'scst 30 us 240 us 200 us 1.200 6 75% 75%' \
        'scst 45 us 220 us 200 us 1.100 4 81.8% 81.8%' 'scst 90 us 200 us 200 us 1.000 2 90% 90%')"
}

@test "--sim gives sim's figures, and the speed-up over the packet switch" {
    write_rotation
    same "$(compared '[.results[].algo]' demand --sim)" '["packet","scst","scft","fcft","best","bvn","solstice","eclipse"]'
    # A port's 180 us of bytes take 7.2 ms at 40:1, and 200 us in two days.
    same "$(compared '[.results[] | [.algo, .day_ns, .makespan_s, .speedup]]' demand --sim --oversubscription 40 --algo best)" \
        '[["packet",null,0.0072,1],["best",null,0.0002,36]]'
    for day in 20us 70us; do
        options=(--algo fcft --packet-rate 1G --control-delay 1us)
        ocs-sched sim demand --json "${options[@]}" --day $day | jq -Sc 'del(.format, .baseline_s, .efficiency)'
    done >expected
    compared '.results[1:][] | del(.speedup)' demand --sim "${options[@]}" --day 20us,70us | jq -Sc . | diff - expected
}

@test "an algorithm that fails leaves a reason, and the others their rows" {
    lines '0 1000000000000' '0 0' >demand
    fails 0 'scst has no result' ocs-sched compare demand --algo scst,bvn --json
    same "$(printed | jq -c '[.results[] | [has("error"), .day_count]]')" '[[true,null],[false,1]]'
    fails 2 'scst needs over' ocs-sched compare demand --algo scst
}

@test "the same input gives the same table and chart" {
    write_rotation
    for run in 1 2; do ocs-sched compare demand --sim --day 20us:80us:x2 --svg svg$run -o table$run; done
    cmp svg1 svg2
    cmp table1 table2
    has "$(texts <svg1)" 'packet 1:1'
    has "$(texts <svg1)" '80 us'
    ocs-sched compare demand --svg svg
    has "$(texts <svg)" solstice
    has "$(texts <svg)" 'Planners compared on 3 ports at 10Gb/s'
    # A marker that has its place to itself stands above its name.
    same "$(grep -m1 'bvn at bvn' svg | grep -Eo 'd="M[0-9.]+' | cut -c5-)" "$(grep -m1 'middle">bvn<' svg | cut -d'"' -f2)"
}

@test "compare refuses what it would have to ignore" {
    write_rotation
    fails 2 'need --sim' ocs-sched compare demand --algo fcft
    fails 2 'need --sim' ocs-sched compare demand --oversubscription 4
    fails 2 'no chosen algorithm uses --beta' ocs-sched compare demand --sim --algo scst,fcft --beta 50%
    ocs-sched compare demand --sim --algo scst,scft --beta 50% --oversubscription 4
    fails 2 '--multicast is for plans' ocs-sched compare demand --sim --multicast
    fails 2 "'fast' is not" ocs-sched compare demand --sim --algo fast
    fails 2 'must rise' ocs-sched compare demand --day 9us:1us
    fails 2 'above 0' ocs-sched compare demand --day 0:9us
    fails 2 'one file' ocs-sched compare demand --svg out -o out
    fails 2 'demand' ocs-sched compare demand --svg demand
    same "$(wc -l <demand)" 3
}

@test "a timeline is to scale, and shows the used part of a circuit" {
    lines '0 25000 0' '0 0 0' '0 0 0' >demand
    write_schedule 50000 '{duration_ns: 40000, from: [-1,0,-1]}'
    ocs-sched plot schedule demand -o svg
    # The night is a fifth of 991 pixels, and the bytes take half of the day. The others are swatches.
    same "$(widths '#50555e')" '198.2 12'
    same "$(widths '#56a9e3' 0.25)" '792.8 12'
    same "$(widths '#56a9e3')" '396.4 12'
    ocs-sched plot schedule -o svg
    same "$(widths '#56a9e3')" '792.8 12'
}

@test "plot knows its input by content, also from a pipe" {
    write_rotation
    has "$(gzip <schedule | ocs-sched plot - | texts)" 'Schedule: 2 days on 3 ports in 200 us'
    has "$(ocs-sched plot <(cat demand) | texts)" 'Demand: 675k bytes in 6 pairs of 3 ports'
    has "$(ocs-sched plot schedule --days 1 | texts)" 'before day 1 began, at 100 us'
    jq '.total_ns += 1' schedule >damaged
    fails 0 'the schedule is invalid: total_ns' ocs-sched plot damaged demand
    fails 2 'the schedule has 3 ports, and the demand 2' ocs-sched plot schedule <(lines '0 1' '1 0')
    fails 2 '--days: the schedule has 2' ocs-sched plot schedule --days 2:9
    fails 2 'is not FIRST:LAST' ocs-sched plot schedule --receivers 2:1
    fails 2 'demand is no schedule' ocs-sched plot demand --days 0:1
    fails 2 'ocs-schedule/2' ocs-sched plot <(sed 's|/1|/2|' schedule)
}

@test "names stay text" {
    write_rotation
    jq '.labels = ["<a>&", "\"é\"", "bell\u0007\uffff"] | .algo = "</text>"' schedule | ocs-sched plot - demand -o svg
    has "$(texts <svg)" '&lt;a&gt;&amp;'
    has "$(texts <svg)" '&lt;/text&gt;'
}

@test "a large schedule gives a small picture, and its parts a detailed one" {
    write_week 512
    ocs-sched plot schedule -o svg
    has "$(texts <svg)" 'too many circuits'
    [ "$(wc -c <svg)" -lt 1000000 ]
    ocs-sched plot schedule --days 300:301 --receivers 100:101 | texts >shown
    same "$(grep -cx '40[123]' shown)" 4
}
