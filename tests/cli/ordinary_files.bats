#!/usr/bin/env bats
# Each reader gives the same result for every form of a file that falcon-files(7) allows.
# shellcheck disable=SC2016,SC2154 # a prompt has a dollar; start_switch sets $address

load ../support/common

CLI=$ROOT/tests/cli

# The forms. Each rewrites stdin.
mark() { printf '\xef\xbb\xbf' && cat; }
crlf() { sed 's/$/\r/'; }
utf16le() { mark | crlf | iconv -f UTF-8 -t UTF-16LE; }
utf16be() { mark | iconv -f UTF-8 -t UTF-16BE; }
unmarked() { iconv -f UTF-8 -t UTF-16LE; }
unmarked_be() { iconv -f UTF-8 -t UTF-16BE; }
utf32() { mark | iconv -f UTF-8 -t UTF-32LE; }
returns() { tr '\n' '\r'; }
utf16gz() { utf16le | gzip; }
blanks() { echo && sed G; }
unended() { head -c -1; }
prompt() { echo 'ann@login:~/runs$ jq "{a, b}" input' && cat; }
powershell() { { printf '%s\n' 'PS C:\Users\ann> type input' && cat; } | utf16le; }
title() { lines 'Export of 3 March' '' && cat; }
dated() { echo '2024-03-01 export' && cat; }
underlined() { lines 'Weekly report, cluster B' ====== && cat; }
bars() { tr , '|'; }
semicolons() { tr , ';'; }
tabs() { tr , '\t'; }
commas() { tr ,. ';,'; }
tabs_commas() { tr ,. '\t,'; }
quoted() { sed 's/[^,]*/"&"/g'; }
quoted_commas() { quoted | tr . ,; }
capitals() { sed '1s/.*/\U&/'; }
reversed() { awk -F, '{ for (i = NF; i; i--) printf "%s%s", $i, (i > 1 ? "," : "\n") }'; }
pretty() { jq .; }
capital_keys() { jq -c 'with_entries(.key |= ascii_upcase)'; }
compact() { jq -c .; }
array() { jq -s .; }
array_line() { jq -sc .; }

BYTES='mark crlf returns utf16le utf16be unmarked utf16gz blanks unended'
LIST="$BYTES prompt powershell"
TEXT="$LIST title dated underlined"
CELLS='semicolons tabs quoted'
NUMBERS='commas tabs_commas quoted_commas'
TABLE="$TEXT $CELLS $NUMBERS bars capitals reversed"
DOCUMENT="$TEXT pretty compact"
SPREAD='pretty array array_line'

# alike FORMS SAMPLE COMMAND...: the command, which reads the file `in`, prints the same for each.
alike() {
    local form
    cp "$2" in
    "${@:3}" >expected
    [ -s expected ]
    for form in $1; do
        "$form" <"$2" >in
        "${@:3}" >got && cmp got expected && continue
        echo "$2 is misread in the form $form" >&2
        return 1
    done
}

# Some formats name a job by the number of its line.
nameless() {
    trace-replay convert "$1" | sed 's/"job":"[^"]*"//'
}

# It echoes each task, whose numbers jq may have spelt anew.
placed() {
    trace-replay place "$@" --json | jq -c .
}

@test "topologies, lists of hosts and failures, and plans" {
    lines h0,h1 h4 >hosts
    lines leaf0:spine0 h5 >failures
    a2a-plan topo --sft 2,2,3 -o topology
    for sample in "$CLI"/fabrics/odd.* "$ROOT/schedules/uneven.topology.conf"; do
        alike "$TEXT" "$sample" a2a-plan topo in
    done
    alike "$DOCUMENT" topology a2a-plan topo in
    alike "$TEXT $CELLS" hosts a2a-plan topo topology --hosts in
    alike "$TEXT quoted" failures a2a-plan topo topology --failures in
    alike "$TEXT $SPREAD" "$CLI/stored/plan-1.jsonl" a2a-plan check in
}

@test "matrices, flows, address maps and schedules" {
    lines 0,1.5,20.25 300,0,0.125 50,6,0 >matrix
    lines src,dst,bytes,start_s 10.0.1.1,10.0.2.1,1500,0 >addressed
    lines src,dst,bytes,start_s a,b,1500,0.5 b,c,40,1.25 >flows
    lines 10.0.1.0/24,east 10.0.2.0/24,west >map
    alike "$TEXT $CELLS tabs_commas quoted_commas commas" matrix ocs-sched demand in --unit 1MB
    alike "$TABLE" flows ocs-sched sim in --json
    alike "$TEXT $SPREAD" "$CLI/traffic/flows.jsonl" ocs-sched demand in
    alike "$DOCUMENT" "$CLI/traffic/demand.json" ocs-sched demand in
    alike "$TEXT" "$CLI/traffic/coflows.txt" ocs-sched demand in
    alike "$TEXT $CELLS reversed" map ocs-sched demand addressed --map in
    alike "$DOCUMENT" "$ROOT/schedules/skewed.json" ocs-sched check in "$ROOT/schedules/skewed.csv"
    alike 'utf16le title' "$ROOT/schedules/skewed.json" ocs-sched plot in
}

@test "traces, durations and results" {
    lines job,submit_s,duration_s,user a,0.5,1.25,zoë b,2,0.125,😀 >trace
    lines duration,weight 1.5ms,3 0.25,1.5 >durations
    trace-replay convert trace >trace.jsonl
    alike "$TABLE" trace trace-replay convert in --strict
    alike "$TEXT" trace trace-replay convert in --strict --from csv
    alike "$TEXT $SPREAD capital_keys unmarked_be utf32" trace.jsonl trace-replay convert in
    for sample in "$CLI"/traces/*; do
        alike 'utf16le blanks prompt title' "$sample" nameless in
    done
    alike "$TABLE" durations trace-replay gen --tasks 9 --rate 1 --duration file:in
    alike "$TEXT $SPREAD" "$CLI/stored/results-1.jsonl" trace-replay report in
}

@test "published tables of tasks, and job logs, as a spreadsheet saves them" {
    lines app,func,end_timestamp,duration a,f,10.25,1.125 a,g,11.5,0.5 >azure
    lines 1,,7,0,,0,u,1,9,0.125,0.25,0,0 5,,7,0,3,1,u,1,9,0.125,0.25,0,0 9,,7,0,3,4,u,1,9,0.125,0.25,0,0 >google
    lines M1,2,j_1,1,Terminated,10,20,50.5,0.39 >alibaba
    lines Seq,Host,Starttime,JobRuntime,Send,Receive,Exitval,Signal,Command \
        '1,:,1700000000.125,    12.202,0,0,0,0,a' '2,:,1700000001.500,     0.202,0,0,0,0,b' >log
    quoted_tabs() { quoted | tabs; }
    alike "$TABLE" azure nameless in
    alike "$TABLE quoted_tabs" log trace-replay convert in --strict
    for sample in google alibaba; do
        alike "$TEXT $CELLS $NUMBERS" "$sample" trace-replay convert in --strict
    done
}

@test "what may be left of a task is no title" {
    fails 2 'stdin:2: it comes before the header' trace-replay stats - --strict \
        <<<$'Jobs\nTerminated,10,20,50,1\nM1,2,j_1,1,Terminated,10,20,50,1'
    fails 2 'stdin:1: it comes before the header' trace-replay stats - --strict \
        <<<$'REST.GET.OBJECT 8d4f 1056\n1219 REST.PUT.OBJECT 8d4f 1056'
    fails 2 'stdin:1: no column is called' trace-replay stats - --from csv <<<$'start,runtime\n0,1'
    fails 2 'stdin:3' ocs-sched demand - <<<$'a,0,1\nb,2,0\n---'
    fails 2 'stdin:1: these words are no header or row of csv' trace-replay stats - --from csv <<<'No such file'
}

@test "clusters, usage, utilities and snapshots" {
    local sim=(trace-replay sim --tasks 40 --duration 1 --rate 20 --users 2 --json)
    lines '{"job":"1","cpus":0.5}' '{"job":"1","cpus":0.25}' >samples
    lines '{"job":"j","task":"a","memory":100e9}' '{"job":"j","task":"b"}' >tasks
    alike "$DOCUMENT" "$ROOT/examples/cluster.json" "${sim[@]}" --cluster in
    alike "$DOCUMENT" "$ROOT/examples/usage.json" "${sim[@]}" --nodes 2 --scheduler overbook --usage in
    alike "$TEXT $SPREAD" samples "${sim[@]}" --nodes 2 --scheduler overbook --usage in
    alike "$DOCUMENT" "$ROOT/examples/utilities.json" "${sim[@]}" --nodes 2 --scheduler muse --utilities in
    alike "$DOCUMENT" "$ROOT/examples/snapshot.json" placed in
    alike "$TEXT $SPREAD" tasks placed in --cluster "$ROOT/examples/cluster.json"
}

@test "task files and settings" {
    lines '{"argv":["a","}\"{"]}' '{"shell":"b"}' >tasks
    alike "$BYTES $SPREAD" tasks falcon-submit --dry-run --tasks in
    start_switch
    jq -n --arg switch "$address" '{format: "falcon-config/1", $switch}' >settings
    start_executor 1
    ln -sf "$PWD/in" "$FALCON_DIR/config.json"
    alike 'utf16le prompt' settings falcon-submit echo ran
}

@test "UTF-16 may come through a pipe a byte at a time, or span many reads" {
    lines job,submit_s,duration_s 😀,0,1 >trace
    same "$(utf16be <trace | dd bs=1 status=none | trace-replay convert -)" "$(trace-replay convert trace)"
    same "$(blanks <trace | unmarked | dd bs=1 status=none | trace-replay convert -)" "$(trace-replay convert trace)"
    seq -f '😀%g,0,1' 30000 >>trace
    trace-replay convert trace >expected
    utf16gz <trace | trace-replay convert - | cmp - expected
}

@test "what is damaged or ambiguous is named" {
    fails 2 'stdin:2: bad JSON: it holds a NUL' trace-replay sim --tasks 1 --duration 1 --rate 1 --cluster - < <(printf '{\n"nodes":2\0}')
    fails 2 'the UTF-16 text is cut short' a2a-plan topo - < <(printf '\xff\xfea\0b')
    fails 2 'the UTF-16 text is damaged' trace-replay stats - < <(printf '\xff\xfe\0\xdca\0')
    fails 2 "for decimals or for thousands ('1,500')" trace-replay stats - <<<$'job\tsubmit_s\tduration_s\na\t0\t1,500'
    fails 2 '1,500' ocs-sched demand - <<<$'0\t1,500\n2\t0'
    fails 2 'stdin:2: the JSON is cut short' falcon-submit --dry-run --tasks - <<<$'{\n"shell": "a"'
    fails 2 'stdin:1: each line must be one task' falcon-submit --dry-run --tasks - <<<$'echo a\n{"shell":"b"}'
    fails 2 'put a # before it' a2a-plan topo --sft 2,2,3 --hosts - <<<$'login\nh0'
    fails 0 'left out 1 row' trace-replay convert - <<<$'{\n{"job":"a","submit_s":0,"duration_s":1}'
    has "$(printed)" '"job":"a"'
}

@test "a spreadsheet, an archive or another compression is named by every reader" {
    echo 0,1 >matrix
    tar -czf archive matrix
    printf 'PK\3\4\x14\0' >book
    printf '\x28\xb5\x2f\xfd\x24\n' >packed
    for reader in 'a2a-plan topo' 'a2a-plan check' 'ocs-sched demand' 'trace-replay report' 'falcon-submit --dry-run --tasks'; do
        read -ra reader <<<"$reader"
        fails 2 'archive: this is a tar archive' "${reader[@]}" archive
        fails 2 'book: this is a zip archive or a spreadsheet' "${reader[@]}" book
        fails 2 'pipe it through zstdcat' "${reader[@]}" packed
        fails 2 'pipe it through bzcat' "${reader[@]}" - <<<'BZh91AY&SY'
    done
    same "$(lines ',abc1AY&SY,b' 'abc1AY&SY,0,1' b,2,0 | ocs-sched demand - | jq .ports)" 2
}

# The durations that are drawn from the file on stdin.
extremes() {
    trace-replay gen --tasks 99 --rate 1 --duration file:- | jq -sc 'map(.duration_s) | unique'
}

# unclear TEXT MESSAGE: a file of durations that is refused. TEXT has escapes.
unclear() {
    fails 2 "$2" trace-replay gen --tasks 1 --rate 1 --duration file:- < <(printf '%b' "$1")
}

@test "a header says which column has the durations, and in what unit; a mistyped entry is no title" {
    for text in 'Count of tasks by duration\n1 10\n2 30' 'frequency,duration_s\n10,1\n30,2' 'Tasks;Delay (ms)\n1;1000\n1;2s' \
        'p99_latency,weight\n1,1\n2,1' 'duration_us\n1000000\n2000000' 'Measured delays\n1s;5;\n2s;5;' \
        'Delay (ms)\n1000\n2000' 'Task time in us\n1000000\n2000000' 'Task duration\n1\n2' 'Delays, cluster B\n1\n2' \
        'Latency\n1s,5\n2,5' 'samples latency_ms\n90 1000\n10 2000' 'n duration\n90 1\n10 2' \
        'Measured in cluster us-east-1\n1\n2' 'Runtime of jobs in east-us\n1\n2' 'Delays by hour (ms)\n1000.0,9\n2000,9' \
        'count  delay_ms\n-----  --------\n90 1000\n10 2000' 'Weekly report, cluster B\n=====\n1s,3\n2s,4' \
        '"Delay (s)";\n1,0;\n2,0;' 'Delay (s)\n1,0\n2,0'; do
        same "$(printf '%b' "$text" | extremes)" '[1,2]'
    done
    same "$(lines delay_ms 1,5 2,25 | extremes)" '[0.0015,0.00225]'
    fails 2 'for decimals or for thousands' trace-replay gen --tasks 1 --rate 1 --duration file:- <<<$'delay_ms\n1,500'
    for heading in Latency durations 'Histogram of delays (ms)'; do
        fails 2 'may be a decimal mark' trace-replay gen --tasks 1 --rate 1 --duration file:- < <(lines "$heading" 3 10,90)
    done
    fails 2 "stdin:1: 'l00ms' is not a duration" trace-replay gen --tasks 1 --rate 1 --duration file:- <<<$'l00ms\n2ms'
    fails 2 "stdin:1: 'lms' is not a duration" trace-replay gen --tasks 1 --rate 1 --duration file:- <<<$'lms 5\n2ms 1'
    fails 2 'does not say which column' trace-replay gen --tasks 1 --rate 1 --duration file:- <<<$'a,b\n1,2'
    fails 2 'for decimals or for thousands' trace-replay gen --tasks 1 --rate 1 --duration file:- <<<$'1ms\t1,500'
}

@test "a unit above durations counts wherever it stands, and however it is spelt" {
    for heading in 'Delay, ms' 'Delay;ms' 'Delay (ms):' 'Delay (MS)' 'Delay[ms]' 'Delay (ms)\nCluster B' 'Latency (msec)' \
        latencyMs LATENCY_MS ms 'Delay (ms) by hour' 'Delay in milliseconds, cluster B' 'Export of latency_ms' 'Tasks (ms)'; do
        same "$heading $(printf '%b\n15' "$heading" | extremes)" "$heading [0.015]"
    done
    for pair in 'Latency (µs)=0.00015' 'Runtime (min)=9000' duration_minutes=9000 duration_h=540000 'Time in days=12960000' \
        'Delays of the last 24 hours=150' 'Delays in US=150' 'Delays over 100 ms=150' 'Latency (99th percentile)=150' min_latency=150; do
        same "${pair%=*}=$(lines "${pair%=*}" 150 | extremes | tr -d '[]')" "$pair"
    done
    same "$(lines 'Delay (ms)' '15 90' | extremes)" '[0.015]'
    same "$(lines count,ms 90,15 | extremes)" '[0.015]'
    unclear 'Delay (ticks)\n15' "whether 'ticks' above is a unit"
    unclear 'latency_min\n15' "whether 'min' above is a unit"
    same "$(lines 'Delay (measured)' 15ms | extremes)" '[0.015]'
}

@test "no decimal, row number or other column passes for a weight" {
    for heading in 'Delay, ms' 'Tasks (ms)'; do
        same "$(lines "$heading" 1,5 | extremes)" '[0.0015]'
    done
    unclear 'Duration of tasks (s)\n0,5' 'may be a decimal mark'
    unclear ',latency_ms\n0,900\n1,25' "the column '' may not hold weights"
    unclear 'id,latency_ms\n1,900' "the column 'id' may not hold weights"
    unclear 'latency_ms size\n900 7' "the column 'size' may not hold weights"
    unclear 'id,ms\n1,900' 'does not say which column'
    unclear 'delay_ms;count\n1;1.500' "the point in '1.500' may be for decimals or for thousands"
    unclear 'delay_ms\n1.500\n2,5' "stdin:3: the point in '1.500'"
    unclear 'delay_ms\n2,5\n1.500' "stdin:3: the point in '1.500'"
    same "$(lines delay_s 1.500 2.5 | extremes)" '[1.5,2.5]'
}

@test "durations may have exponents and empty cells, and a missing one is never passed over" {
    same "$(lines delay_ms 1.500000000000000000e+03 2,5E-01 3, | extremes)" '[0.00025,0.003,1.5]'
    for missing in NaN n/a,3 '#VALUE!'; do
        unclear "delay_ms\n$missing\n2" "stdin:2: '$missing' has no number"
    done
}

@test "no message passes a file's control characters to the terminal" {
    for program in 'a2a-plan topo' 'ocs-sched demand' 'trace-replay stats' 'falcon-submit --dry-run --tasks' 'falcon-swctl load'; do
        read -ra program <<<"$program"
        fails 2 'é?[2J???x' "${program[@]}" $'é\e[2J\n\xc2\x9bx'
    done
}

@test "the values of falcon-submit stay byte for byte, with one warning of CR" {
    lines '$ a' b | crlf | mark >values
    falcon-submit -k -a values printf '%s\n' 2>warnings | cmp - values
    same "$(grep -c 'ends in CR' warnings)" 1
}

@test "a heading or a quoted line is no prompt, and a header is no title" {
    for heading in '% done' '$ cost'; do
        same "$(lines "$heading,src,dst,bytes" 1,0,1,100 1,1,0,7 | ocs-sched demand - | jq -c .bytes)" '[[0,100],[7,0]]'
        same "$(lines "$heading,job,submit_s,duration_s" 5,a,0,1 | trace-replay convert - | jq -r .job)" a
    done
    fails 2 'stdin:1:' a2a-plan topo --sft 2,2,3 --failures - <<<$'> leaf0:spine0\nh1'
    same "$(lines src,dst,bytes a,b,100 '[[x]],b,5' | ocs-sched demand - | jq .ports)" 3
    fails 2 'stdin:3:' ocs-sched demand - <<<$'src,dst,bytes\na,b,100\n{"src":"a","dst":"c","bytes":5}'
}

@test "a damaged object takes no other with it" {
    task() { echo "{\"job\":\"$1\",\"submit_s\":0,\"duration_s\":1}"; }
    for damage in $'{\ngarbage' '[{"x":1' $'{\n  "job": "b",'; do
        same "$({ task a && echo "$damage" && task d | jq . && task e; } | trace-replay convert - | jq -j .job)" ade
    done
    fails 2 'a list is never closed' trace-replay convert - < <(task a && lines '{' '"after": [' && task d)
    fails 2 'stdin:3: the text turns to UTF-16' trace-replay convert - < <(lines job,submit_s,duration_s a,0,1 && echo b,0,1 | utf16le)
}

@test "after a decimal comma, a point may be for thousands" {
    fails 2 'mark for thousands' ocs-sched demand - --unit 1MB <<<$'src\tdst\tbytes\na\tb\t1,5\nb\ta\t1.500'
    fails 0 'left out 1 row' trace-replay convert - <<<$'job\tsubmit_s\tduration_s\na\t0\t1,5\nb\t0\t1.500\nc\t0\t2.5'
    same "$(printed | jq -j .job)" ac
}

@test "a whole number such as 64.000 is read only where points are known to be decimal" {
    for column in input_bytes priority; do
        for duration in 1,5 2; do
            fails 2 "for decimals or for thousands ('64.000')" trace-replay convert - < <(lines "submit_s;duration_s;$column" "0;$duration;64.000")
        done
        same "$(lines "submit_s;duration_s;$column" '0;1.5;64.000' | trace-replay convert - | jq ".$column")" 64
    done
    fails 2 "for decimals or for thousands ('2.000')" trace-replay convert --from alibaba2018 - <<<'M1;2.000;j_1;1;Terminated;10;20;100;0,5'
}

@test "a trace keeps to its first sure decimal mark, and is refused if that belies an earlier row" {
    fails 2 "stdin:3: '2,5' has a decimal comma, so the point on line 2" trace-replay convert - <<<$'submit_s;duration_s\n0;1.500\n1;2,5'
    fails 2 'so the point on line 2' trace-replay convert - <<<$'job,submit_s,duration_s\na,0,1.500\nb,1,"2,5"'
    fails 0 'others have a point' trace-replay convert - <<<$'job,submit_s,duration_s\na,0.5,1\nb,1,"2,5"\nc,3,"1,500"'
    fails 0 "others have a point ('1,500')" trace-replay convert - <<<$'submit_s;duration_s\n0;0.5\n1;2,5\n2;1.500\n3;1,500'
    same "$(printed | jq .duration_s | xargs)" '0.5 2.5 1.5'
}
