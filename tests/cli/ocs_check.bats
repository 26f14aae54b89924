#!/usr/bin/env bats
# The verifier, against schedules that no planner made. At 10G a nanosecond carries 1.25 bytes.

load ../support/common
load ../support/schedules

# checked JQ-FILTER [ARGUMENT]...
checked() {
    ocs-sched check schedule demand --json "${@:2}" | jq -c "$1"
}

@test "a schedule with only the first keys is valid, to the byte" {
    write_rotation
    same "$(ocs-sched check schedule demand | tr -s ' ')" "$(lines 'schedule valid' 'ports 3' 'days 2' 'total 200 us' \
        'lower bound 200 us' 'ratio 1.000' 'duty cycle 90%' 'utilization 90%' 'bytes 675000')"
    same "$(checked '[.format, .valid, .faults, .lower_bound_ns, .day_count]')" '["ocs-check/1",true,[],200000,2]'
    sed -i '2s/^112500/112501/' demand
    fails 1 '1 of the 112501 bytes from sender 1 to receiver 0 are unserved' ocs-sched check schedule demand
}

@test "each kind of damage is refused, and named" {
    write_rotation
    while IFS='|' read -r status change message; do
        jq "$change" schedule >damaged
        fails "$status" "$message" ocs-sched check damaged demand
    done <<'END'
1|.days[1].from = [1,0,0]|day 1: sender 0 has receivers 1 and 2, which needs multicast
1|.days[0].from[1] = 1|day 0: receiver 1 listens to itself
1|.days[0].from[1] = -1|112500 of the 112500 bytes from sender 0 to receiver 1
1|.days[0].duration_ns -= 1|1.25 of the 112500 bytes from sender 0 to receiver 1 are unserved (and 2 more like it)
1|.total_ns += 1|total_ns is 200001, and the nights and days add up to 200000
1|.night_ns += 1|add up to 200002
1|.lower_bound_ns += 1|200001, which is above total_ns
1|. + {ports: 4, days: []}|the schedule has 4 ports, and the demand 3
2|.format = "ocs-schedule/2"|"days" belongs in each of "switches"
2|.format = "ocs-schedule/3"|the format is ocs-schedule/3, and this version reads ocs-schedule/2
2|.format = "a2a-plan/1"|where ocs-schedule/1 was expected
2|del(.rate_bps)|"rate_bps" is missing
2|del(.days)|"days" must be an array
2|.ports = 4097|"ports" must be a whole number from 0 to 4096
2|.days[1].from[2] = 3|damaged:17: day 1: the sender of receiver 2 must be -1 or a port below 3
2|.days[1].from += [0]|day 1: "from" must be an array of 3 senders
2|.days[0].duration_ns = -1|day 0: "duration_ns" must be a whole number
2|.days[0].duration_ns = 0.5|day 0: "duration_ns" must be a whole number
2|.multicast = 1|true or false
2|.labels = ["a"]|an array of 3 names
END
}

@test "every kind of fault is counted, in JSON too" {
    write_rotation
    jq '.days[0].from = [0,0,0] | .total_ns = 5' schedule >damaged
    fails 1 'the schedule is invalid' ocs-sched check damaged demand --json
    same "$(printed | jq -c '[.valid, (.faults[] | .kind, .count)]')" \
        '[false,"self-listening",1,"shared-sender",1,"unserved",2,"total",1,"lower-bound",1]'
}

@test "a bound is false if the schedule itself can be cut below it" {
    write_rotation
    jq '.days[0].duration_ns += 500 | .total_ns += 500' schedule >slack
    same "$(ocs-sched check slack demand --json | jq .ratio)" 1.0025
    fails 1 'these very days take only 200000' ocs-sched check - demand < <(jq '.lower_bound_ns += 1' slack)
    # A needless third night is no idle time, so that bound is only unconfirmed.
    jq '.days[0].duration_ns = 45000 | .days += [.days[0]] | .total_ns = 210000 | .lower_bound_ns = 210000' schedule >longer
    fails 0 'only 200000 can be confirmed' ocs-sched check longer demand
}

@test "listeners share a sender equally, until they have had enough" {
    lines '0 1000 4000' '0 0 0' '0 0 0' >demand
    write_schedule 14000 '{duration_ns: 4000, from: [-1,0,0]}'
    fails 1 'needs multicast' ocs-sched check schedule demand
    same "$(checked .lower_bound_ns --multicast)" 14000
    # The first day gives each 750 bytes. So receiver 1 is short, though the sum is right.
    write_schedule 24000 '{duration_ns: 1200, from: [-1,0,0]}, {duration_ns: 2800, from: [-1,-1,0]}'
    fails 1 '250 of the 1000 bytes from sender 0 to receiver 1' ocs-sched check schedule demand --multicast
    jq '.days |= reverse | .multicast = true' schedule | ocs-sched check - demand
}

@test "a packet switch takes the rest, by rows and by columns" {
    lines '0 12500 1000' '0 0 2000' '0 0 0' >demand
    write_schedule 24000 '{duration_ns: 10000, from: [-1,0,-1]}'
    fails 1 'add up to 20000' ocs-sched check schedule demand
    same "$(checked '[.packet_bytes, .lower_bound_ns]' --packet-rate 1G)" '[3000,18910]'
    write_schedule 23999 '{duration_ns: 10000, from: [-1,0,-1]}'
    fails 1 '3000 bytes of receiver 2 unserved' ocs-sched check schedule demand --packet-rate 1G
    lines '0 15000 1000' '0 0 0' '0 0 0' >demand
    fails 1 '3500 bytes of sender 0 unserved' ocs-sched check schedule demand --packet-rate 1G
    fails 2 'leave out --packet-rate' ocs-sched check - demand --packet-rate 2G < <(jq '.packet_rate_bps = 1e9' schedule)
}

@test "empty demand needs no day" {
    lines '0 0 0' '0 0 0' '0 0 0' >demand
    write_schedule 0 ''
    same "$(checked '[.valid, .ratio, .duty_cycle]')" '[true,1,0]'
}

@test "any spelling of the JSON is read, and a broken one is placed" {
    write_rotation
    jq -S '. + {later: {days: [1]}, note: "\"days\":["}' schedule | sed 's/$/\r/; s/90000/9e4/' | gzip | ocs-sched check - demand
    sed 's/"days"/"d\\u0061ys"/' schedule | ocs-sched check - demand
    fails 2 "stdin:17: expected ',' or ']', and found '{'" ocs-sched check - demand < <(jq . schedule | sed '16s/,//')
    fails 2 'the JSON is cut short' ocs-sched check - demand < <(head -c -9 schedule)
    fails 2 "stdin:1: expected another day, and found ']}'" ocs-sched check - demand < <(sed 's/}]}/},]}/; s/,{.duration_ns.:90000,.from.:.1,2,0.}//' schedule)
    fails 2 'demand:1: expected a JSON object' ocs-sched check demand schedule
    fails 2 'it is empty' ocs-sched check /dev/null demand
    fails 2 'missing: cannot open' ocs-sched check schedule missing
    fails 2 'only one input' ocs-sched check - -
    fails 2 'a SCHEDULE and a DEMAND' ocs-sched check schedule
    fails 2 'schedule' ocs-sched check schedule demand -o schedule
    fails 2 'demand' ocs-sched check schedule demand -o demand
    ocs-sched check schedule demand
}

@test "what is too long to be a schedule is refused" {
    grep -q __asan_init "$BUILD/bin/ocs-sched" || ulimit -v 1000000
    write_rotation
    fails 2 'this is not text' ocs-sched check /dev/zero demand
    fails 2 'the limit of 10485760 bytes' ocs-sched check - demand < <(echo '{"x":[' && yes '[],')
    fails 2 'the limit of 10 MiB' ocs-sched check - demand < <(echo '{' && seq -f '"key %.0f": 0,' inf)
    fails 2 'depth limit of 64' ocs-sched check - demand < <(echo '{"days":' && yes [ | head -n 100000)
    fails 2 'day 0 has more senders than the limit of 4096' ocs-sched check - demand \
        < <(sed 's/"from".*/"from":[/' schedule && yes '      0,' | head -n 120000 && echo '0]}]}')
}

@test "a schedule without an end meets a limit" {
    grep -q __asan_init "$BUILD/bin/ocs-sched" || ulimit -v 1000000
    write_rotation
    start=$(sed 's/"days".*/"days":[/' schedule)
    day='{"duration_ns":1,"from":[2,0,1]},'
    fails 2 'the limit of 4194304 days' ocs-sched check - demand < <(echo "$start" && yes "$day")
    fails 2 'the line is longer than the limit' ocs-sched check - demand < <(echo "$start" && yes "$day" | tr -d '\n')
    fails 2 'the limit of 1024 MiB' ocs-sched check - demand < <(echo "$start" && yes "{\"note\":\"$(seq -s '' 999)\"},")
    fails 2 'without data than the limit' ocs-sched check - demand < <(echo "$start" && yes '')
}

@test "days may come before the keys that they depend on, and no key twice" {
    write_rotation
    jq -S '.days[1].from[2] = 3' schedule >sorted
    fails 2 'sorted:11: day 1: the sender of receiver 2 must be -1 or a port below 3' ocs-sched check sorted demand
    fails 2 'the format is ocs-schedule/3' ocs-sched check - demand < <(jq -S '.format = "ocs-schedule/3" | .days = [[1], {from: {}}]' schedule)
    fails 2 'the sender of receiver 0' ocs-sched check - demand < <(jq '.days[0].from[0] = "2"' schedule)
    fails 2 'the sender of receiver 0' ocs-sched check - demand < <(jq '.days[0].from[0] += 65536' schedule)
    fails 2 '"days" is given twice' ocs-sched check - demand < <(sed 's/"days"/"days":[],&/' schedule)
    fails 2 'day 0: "from" is given twice' ocs-sched check - demand < <(sed 's/"from"/"from":[],&/' schedule)
    fails 2 'expected nothing after the schedule' ocs-sched check - demand < <(cat schedule schedule)
}

@test "plot knows a schedule in any encoding, from a pipe too" {
    write_rotation
    ocs-sched plot schedule >expected
    jq -S 'del(.format)' schedule >sorted
    for file in schedule sorted; do
        iconv -t UTF-16 $file | ocs-sched plot - | cmp - expected
        { printf '\xef\xbb\xbf' && cat $file; } | gzip | ocs-sched plot - | cmp - expected
        { echo 'Schedule for {rack 7} of today' && cat $file; } | tr '\n' '\r' | ocs-sched plot - | cmp - expected
    done
    has "$(ocs-sched plot - <<<'{"src":"ocs-schedule/1","dst":"days","bytes":5}')" 'Demand: 5 bytes'
}

@test "no label becomes a formula in a spreadsheet, and each is read back" {
    jq -n '{format: "ocs-demand/1", ports: 7, labels: ["=1+1", "+a", "-b", "@c;d", "\u0027=e", "#f", "-5"],
            bytes: [range(7) as $i | [range(7) | if . == $i then 0 else . + $i end]]}' >named
    ocs-sched demand named --as csv >named.csv
    same "$(head -n 1 named.csv)" ",\"'=1+1\",\"'+a\",\"'-b\",\"'@c;d\",\"''=e\",\"#f\",-5"
    same "$(tail -n +2 named.csv | cut -d, -f1 | paste -sd,)" "$(head -n 1 named.csv | cut -c2-)"
    same "$(ocs-sched demand named.csv)" "$(ocs-sched demand named)"
    ocs-sched plan named | ocs-sched check - named.csv
}

@test "bytes are counted exactly, beyond what a double holds" {
    lines '0 9007199254740993' '0 0' >demand
    ocs-sched plan demand -o schedule
    has "$(ocs-sched check schedule demand --json)" '"bytes":9007199254740993,"packet_bytes":0'
    has "$(ocs-sched sim demand --algo packet --json)" '"bytes":9007199254740993,"packet_bytes":9007199254740993'
}

@test "a week of 1,024 ports is read and judged" {
    write_week 1024
    lines src,dst,bytes 0,1023,1250 1023,0,1250 >demand
    same "$(checked '[.day_count, .total_ns]')" '[1023,11253000]'
    echo 700,3,1251 >>demand
    fails 1 'from sender 700 to receiver 3' ocs-sched check schedule demand
}

@test "a schedule stored in format 1 is still read whole" {
    stored=$ROOT/tests/cli/stored/schedule-1
    same "$(ocs-sched check "$stored.json" "$stored.csv" --json | jq -c '[.total_ns, .lower_bound_ns, .packet_bytes]')" \
        '[64000,63637,10500]'
    fails 1 "port 1 is 'db' in the schedule, and 'sql' in the demand" \
        ocs-sched check "$stored.json" <(sed s/db/sql/ "$stored.csv")
    has "$(ocs-sched plot "$stored.json")" 'sample; circuits of 10Gb/s'
}

@test "the worked schedules are current" {
    "$ROOT/schedules/update" .
    cmp "$ROOT/schedules/skewed.svg" skewed.svg
    for schedule in "$ROOT"/schedules/*.json; do
        name=${schedule##*/}
        cmp "$schedule" "$name"
        ocs-sched check "$schedule" "$ROOT/schedules/${name%%[-.]*}.csv"
    done
    same "$(jq -sc 'map([(.days | length), .total_ns])' rotation.json scatter.json)" '[[2,200000],[1,42000]]'
    [ "$(jq .total_ns skewed-hybrid.json)" -lt "$(jq .lower_bound_ns skewed.json)" ]
}

@test "ports are matched by their labels" {
    printf '%s\n' ,b,a,c b,0,1e6,0 a,0,0,5e5 c,1e5,0,0 >demand
    ocs-sched plan demand >schedule
    ocs-sched demand demand --as flows | ocs-sched check schedule -
    printf '%s\n' src,dst,bytes a,b,1 c,b,1 >other
    fails 1 'invalid' ocs-sched check schedule other
}
