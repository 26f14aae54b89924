#!/usr/bin/env bats
# The readers of traces give the same result for every form of a file that falcon-files(7) allows.
# shellcheck disable=SC2153 # forms.bash sets TEXT

load ../support/common
load ../support/forms

# Some formats name a job by the number of its line.
nameless() {
    trace-replay convert "$1" | sed 's/"job":"[^"]*"//'
}

@test "traces and durations" {
    lines job,submit_s,duration_s,user a,0.5,1.25,zoë b,2,0.125,😀 >trace
    lines duration_s,weight 1.5ms,3 0.25,1.5 >durations
    trace-replay convert trace >trace.jsonl
    alike "$TABLE" trace trace-replay convert in --strict
    alike "$TEXT" trace trace-replay convert in --strict --from csv
    alike "$TEXT $SPREAD capital_keys utf32" trace.jsonl trace-replay convert in
    for sample in "$CLI"/traces/*; do
        alike 'utf16le blanks prompt title' "$sample" nameless in
    done
    alike "$TABLE" durations trace-replay gen --tasks 9 --rate 1 --duration file:in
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
    for fragment in 0.39 50,1 M1,2,j_1; do
        fails 2 'stdin:1: it comes before the header' trace-replay stats - --strict \
            < <(lines "$fragment" M1,2,j_1,1,Terminated,10,20,50,1)
    done
    fails 2 'stdin:1: it comes before the header' trace-replay stats - --strict <<<$'4 5\n0 3 4 3 4 5'
    fails 2 'stdin:1: the line is not' trace-replay stats - --strict \
        <<<$'REST.GET.OBJECT 8d4f 1056\n1219 REST.PUT.OBJECT 8d4f 1056'
    fails 2 'stdin:1: it comes before the header' trace-replay stats - --strict \
        <<<$'s":0,"duration_s":1}\n{"submit_s":0,"duration_s":1}'
    fails 2 'it needs a header such as job,submit_s,duration_s' trace-replay stats - --from csv <<<$'start,runtime\n0,1'
    fails 2 'stdin:3' ocs-sched demand - <<<$'a,0,1\nb,2,0\n---'
    fails 2 'stdin:1: no line is the header or a row of csv' trace-replay stats - --from csv <<<'No such file'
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
    for text in '1\n2' '1 10\n2 30' '1s=10\n2=30' '1.0,5\n2,5' 'frequency,duration_s\n10,1\n30,2' 'Tasks;Delay (ms)\n1;1000\n1;2s' \
        'duration_us\n1000000\n2000000' 'Delay (ms)\n1000\n2000' 'samples latency_ms\n90 1000\n10 2000' 'n duration\n90 1s\n10 2s' \
        'count  delay_ms\n-----  --------\n90 1000\n10 2000' '"Delay (s)";\n1,0;\n2,0;' 'Delay (s)\n1,0\n2,0' \
        'note,count,Duration Ms\na b,1,1000\n,2,2000' '1 s,3\n2000 ms,1' 'delay_ms\n" 1000"\n"2000 "' \
        'Time in hours\nduration_s\n1\n2' 'delay_ms\n1000\ndelay_s\n2' '# measured\ndelay_s,task_count\n1,5\n2,5'; do
        same "$text $(printf '%b' "$text" | extremes)" "$text [1,2]"
    done
    same "$(lines delay_ms 1,5 2,25 | extremes)" '[0.0015,0.00225]'
    same "$(lines 1,5ms | extremes)" '[0.0015]'
    unclear 'delay_ms\n1,500' 'for decimals or for thousands'
    unclear '1ms\t1,500' 'for decimals or for thousands'
    for heading in '' Latency durations 'Histogram of delays (ms)'; do
        unclear "$heading\n10,90" 'may be a decimal mark'
    done
    for entry in l00ms 1O0 'l00 ms' 'lms 5' lms,5 lms=5 'l00 ms, 5' 5µs 'Cluster 7'; do
        unclear "$entry\n2ms" 'stdin:1: this is neither an entry nor a header'
    done
    unclear '1 ms 3\n2ms' 'stdin:1: the line has too many cells'
    unclear 'No such file' 'stdin:1: this is neither an entry nor a header'
}

@test "a comment has no effect on durations, and a plain name means seconds" {
    for text in '# delay_ms\n1\n2' 'duration\n1\n2' '# in ms\nLatency\n# ms\n1\n2' 'delay,weight\n1,5\n2,5' \
        'count;runtime\n5;1\n5;2000ms' 'duration\n1 5\n2 5'; do
        same "$text $(printf '%b' "$text" | extremes)" "$text [1,2]"
    done
    unclear 'delay_ms\n1\nduration\n2' "stdin:4: '2' has no unit"
}

@test "a unit comes from a value or from a column's name, and never from prose" {
    for heading in 'Delay (MS)' 'Delay[ms]' 'Latency (msec)' LATENCY_MS 'Delay ms' ms 'Tasks (ms)' 'Service time (ms)'; do
        same "$heading $(lines "$heading" 15 | extremes)" "$heading [0.015]"
    done
    for pair in 'Latency (µs)=0.00015' LATENCY_US=0.00015 duration_minutes=9000 duration_h=540000 'Time (days)=12960000'; do
        same "${pair%=*}=$(lines "${pair%=*}" 150 | extremes | tr -d '[]')" "$pair"
    done
    same "$(lines 'Delay (ms)' '15 90' | extremes)" '[0.015]'
    same "$(lines count,ms 90,15 | extremes)" '[0.015]'
    for heading in 'DELAY IN US' 'Runtime at MS' elapsed_min 'Wall clock (msecond)' 'Delay, ms' 'Delay (ms):' \
        latencyMs 'Delay (ms) by hour' 'Delay in milliseconds, cluster B' 'Export of latency_ms' \
        'Runtime (min)' 'Time in days' 'Delays of the last 24 hours' 'Delays (US)' 'Delay US' 'Delays over 100 ms' min_latency cluster_d \
        'Latency (99th percentile)' 'Delay (ticks)' 'Task duration' 'Measured in cluster us-east-1' 'In ms\nduration' \
        'Tasks measured' 'Weekly report, cluster B\n====='; do
        unclear "$heading\n15" 'has no unit'
        same "$heading $(printf '%b\n15ms' "$heading" | extremes)" "$heading [0.015]"
    done
    for heading in 'Count of tasks by duration' 'latency_ms size' 'In ms\nduration,weight'; do
        unclear "$heading\n900 7" "'900' has no unit"
    done
    unclear 'Delay (ms)\nCluster B\n15' "stdin:2: 'Cluster' is not a duration"
    unclear 'Count  Delay (ms)\n900 7' 'stdin:2: the line has too many cells'
    unclear 'p99_latency,weight\n900 7' 'stdin:1: this is neither an entry nor a header'
    unclear '100 runs on cluster B\n15' 'stdin:1: the line has too many cells'
    same "$(lines 'Weekly report, cluster B' ===== 1s,3 2s,4 | extremes)" '[1,2]'
}

@test "no decimal, row number or other column passes for a weight" {
    same "$(lines 'Tasks (ms)' 1,5 | extremes)" '[0.0015]'
    for heading in 'Delay, ms' 'Duration of tasks (s)'; do
        unclear "$heading\n0,5" 'may be a decimal mark'
    done
    for text in ',latency_ms\n0,900\n1,25' 'id,latency_ms\n1,900' 'id,ms\n1,900' 'a,b\n1,2' 'latency;id\n5ms;1' 'Delay;ms\n15'; do
        unclear "$text" 'stdin:1: this is neither an entry nor a header that says which column has the weights'
    done
    unclear 'delay_ms;count\n1;1.500' "for decimals or for thousands ('1.500')"
    unclear 'delay_ms\n1.500\n2,5' "stdin:3: '2,5' has a decimal comma, so the point on line 2"
    unclear 'delay_ms\n2,5\n1.500' "stdin:3: a number has a point, where others have a comma ('1.500')"
    same "$(lines delay_s 1.500 2.5 | extremes)" '[1.5,2.5]'
}

@test "durations may have exponents and empty cells, and a missing one is never passed over" {
    same "$(lines delay_ms 1.500000000000000000e+03 2,5E-01 3, | extremes)" '[0.00025,0.003,1.5]'
    unclear 'delay_ms\nNaN\n2' "stdin:2: 'NaN' is not a duration"
    unclear 'delay_ms\nn/a,3\n2' "stdin:2: 'n/a' is not a duration"
    unclear 'delay_ms\n#VALUE!\n2' "stdin:2: '#VALUE!' is not a duration"
    unclear '#N/A\n2' "stdin:1: '#N/A' is not a duration"
    unclear '1\n,,\n#N/A\n2' "stdin:3: '#N/A' is not a duration"
}

@test "a whole number such as 64.000 is read only where points are known to be decimal" {
    for column in input_bytes priority; do
        fails 2 "for decimals or for thousands ('64.000')" trace-replay convert - < <(lines "submit_s;duration_s;$column" '0;2;64.000')
        fails 2 "where others have a comma ('64.000')" trace-replay convert - < <(lines "submit_s;duration_s;$column" '0;1,5;64.000')
        same "$(lines "submit_s;duration_s;$column" '0;1.5;64.000' | trace-replay convert - | jq ".$column")" 64
    done
    fails 2 "where others have a comma ('2.000')" trace-replay convert --from alibaba2018 - <<<'M1;2.000;j_1;1;Terminated;10;20;100;0,5'
}

@test "a trace keeps to its first sure decimal mark, and is refused if that belies an earlier row" {
    fails 2 "stdin:3: '2,5' has a decimal comma, so the point on line 2" trace-replay convert - <<<$'submit_s;duration_s\n0;1.500\n1;2,5'
    fails 2 'so the point on line 2' trace-replay convert - <<<$'job,submit_s,duration_s\na,0,1.500\nb,1,"2,5"'
    fails 0 'others have a point' trace-replay convert - <<<$'job,submit_s,duration_s\na,0.5,1\nb,1,"2,5"\nc,3,"1,500"'
    fails 0 "others have a point ('1,500')" trace-replay convert - <<<$'submit_s;duration_s\n0;0.5\n1;2,5\n2;1.500\n3;1,500'
    same "$(printed | jq .duration_s | xargs)" '0.5 2.5 1.5'
}
