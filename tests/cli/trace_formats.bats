#!/usr/bin/env bats
# The published traces and batch logs, and their traps.

load ../support/common

TRACES=$ROOT/tests/cli/traces

# reads FILE ROW...: the file gives this CSV. Leaves its stderr in ./notes.
reads() {
    same "$(trace-replay convert "$TRACES/$1" --as csv 2>notes)" "$(lines "${@:2}")"
}

# noted LINE COUNT REASON
noted() {
    grep -qE ":$1: left out $2 (row|rows, from here on): $3" notes || { cat notes && false; }
}

# real FILE JQ-FILTER
real() {
    trace-replay stats "$FALCON_TEST_DATA/traces/$1" --json | jq -c "$2"
}

@test "each format is recognised: plain, gzipped on stdin, and as Windows saves it" {
    for file in "$TRACES"/*; do
        format=$(basename "${file%.*}")
        same "$(trace-replay stats "$file" --json | jq -r .from)" "$format"
        trace-replay convert "$file" --from "$format" >expected
        gzip <"$file" | trace-replay convert - | cmp - expected
        { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$file" && echo; } | trace-replay convert - | cmp - expected
        trace-replay convert expected --strict | cmp - expected
    done
}

@test "google2011: a task is the attempt that finishes, and every other event is counted" {
    reads google2011.csv job,task,submit_s,duration_s,user,priority,cpus,memory \
        11,0,0,2.5,bob,9,0.125,0.0625 11,1,2.000005,1,bob,9,,
    noted 1 4 'the task was submitted before'
    noted 4 3 'the attempt was evicted'
    noted 7 1 'the event only updates'
    noted 15 3 'the task has not finished'
    same "$(tac "$TRACES/google2011.csv" | trace-replay convert -)" "$(trace-replay convert "$TRACES/google2011.csv")"
}

@test "ibm-cos: a range includes its last byte, and a request takes 10 ms and 100 MB/s" {
    reads ibm-cos.txt job,submit_s,duration_s,object,input_bytes \
        1,0,0.03,0a1b,2000000 2,0.25,0.01001,0a1b,1000 3,0.5,0.01,0c2d, 4,0.75,0.01,0a1b, 5,1,0.01,0a1b,
    [ ! -s notes ]
    fails 2 'range of bytes is not valid' trace-replay stats - <<<'1 REST.GET.OBJECT a 10 5 2'
}

@test "azure2021: submission is end less duration, and a function belongs to its application" {
    reads azure2021.csv job,submit_s,duration_s,user,object \
        3,0,2.5,blog,blog/main 2,1.499999999,0.25,shop,shop/main 4,3.499999999,0,shop,shop/main
}

@test "alibaba2018: instances, dependencies in names, unfinished rows and cycles" {
    reads alibaba2018.csv job,task,submit_s,duration_s,cpus,memory,after \
        j_1,1,0,10,1,0.005, j_1,1,0,10,1,0.005, j_1,2,11,4,0.5,0.0025,1 'j_1,10,20,1,2.5,,1 2' j_2,task_NDg2,30,5,,,
    noted 5 1 'the task has not finished'
    noted 6 3 "the job has a dependency cycle .task '1' of job 'j_4' waits for task '2'"
    grep -v Running "$TRACES/alibaba2018.csv" >cyclic
    fails 2 'cyclic:5: the job has a dependency cycle' trace-replay stats cyclic --strict
}

@test "alibaba2018: a task's time starts when its predecessors end, wherever their rows are" {
    lines J4_2_3,1,a,1,Terminated,500,640,100,1 M1,2,b,1,Terminated,500,505,100,1 R2_1,1,a,1,Terminated,500,560,100,1 \
        M1,1,a,1,Terminated,500,550,100,1 R3_1,1,a,1,Terminated,570,600,100,1 >log
    same "$(trace-replay convert log --strict | jq -r '.job + .task + "=\(.duration_s)"' | xargs)" 'a4=40 b1=5 b1=5 a2=10 a1=50 a3=30'
    same "$(trace-replay sim log --nodes 4 --json | jq '.makespan_s | round')" 140
    lines M1,1,a,1,Terminated,500,550,100,1 R2_1,1,a,1,Terminated,500,540,100,1 >log
    fails 0 'log:2: kept 1 task: it ends before a task that it waits for' trace-replay convert log
}

@test "alibaba2018: a start of 0 lies before the trace" {
    lines M1,3,a,1,Terminated,0,90000,100,1 M1,1,b,1,Terminated,90000,90007,100,1 >log
    fails 0 'log:1: left out 1 row: the task started before the trace begins' trace-replay convert log
    same "$(printed | jq -c '[.job, .duration_s]')" '["b",7]'
    echo M1,1,c,1,Terminated,90000,90007,n/a,1 >>log
    fails 0 "log:3: left out 1 row: an amount of cpus or memory is not a number ('n/a')" trace-replay convert log
}

@test "google2011: a task with an event that Google made up is counted" {
    lines 5000000,,1,0,,0,u,0,0,,,, 6000000,,1,0,,1,u,0,0,,,, 9000000,2,1,0,,4,u,0,0,,,, >log
    fails 0 'kept 1 task: the trace lost one of its events' trace-replay convert log
}

@test "joblog: a task that was skipped never ran, but one that timed out did" {
    printf '%s\t' Seq Host Starttime JobRuntime Send Receive Exitval Signal >log
    printf 'Command\n1\t:\t100\t5\t0\t0\t-1\t15\ta\n2\t:\t105\t0.000\t0\t0\t-1\t0\tb\n' >>log
    fails 0 'log:3: left out 1 row: the task never ran' trace-replay convert log
    same "$(printed | jq .duration_s)" 5
}

@test "swf: -1 is unknown, 0 is a run time, and the header's count of jobs is not believed" {
    reads swf.txt job,submit_s,duration_s,user,cpus,memory,requested_s,recorded_wait_s \
        1,0,60,7,4,4194304,100,5 2,10,0,,8,16777216,, 4,30,30,8,1,,,0
    noted 6 1 'the run time is unknown'
    noted 8 1 'the line is one part'
    same "$(grep -v '^;' "$TRACES/swf.txt" | trace-replay stats - --json | jq -c '[.from, .tasks]')" '["swf",3]'
}

@test "sacct: days, steps, arrays, jobs that have not run, and a bar in a name" {
    reads sacct.txt job,task,submit_s,duration_s,user,cpus,memory,requested_s,recorded_wait_s,nodes \
        100,,0,93605,ann,16,1610612736,,1800,1 123,4,90000,7,bob,1536,,3600,0,
    noted 3 1 'the row is a step'
    noted 5 2 'the job never started'
    noted 7 1 'the job has not finished'
}

@test "sacct: the columns are the user's, with a header or with --columns" {
    trace-replay convert "$TRACES/sacct.txt" >expected
    columns=$(head -n 1 "$TRACES/sacct.txt" | tr '|' , | sed 's/JobName/jobname%30/')
    sed 1d "$TRACES/sacct.txt" >bare
    fails 2 'bare:1: this sacct log has no header' trace-replay convert bare
    trace-replay convert bare --columns "$columns" | cmp - expected
    sed 's/$/|/' bare | trace-replay convert - --columns "$columns" | cmp - expected
    sed 's/$/|/' "$TRACES/sacct.txt" | trace-replay convert - | cmp - expected
    same "$(trace-replay convert - --columns End,Start,Submit <<<'2024-03-01T00:00:01|2024-02-28T23:59:59|2024-02-28T00:00:00')" \
        '{"job":"1","submit_s":0,"duration_s":86402,"recorded_wait_s":86399}'
    fails 2 'a sacct log needs Submit' trace-replay convert - <<<'JobID|JobName|Partition|State'
    fails 2 'run sacct with -P' trace-replay convert - <<<'JobID           JobName  Partition'
}

@test "hawk: runs of spaces, long lines, and a job with as many fields as SWF" {
    reads hawk.txt job,submit_s,duration_s 1,0,1 1,0,2 2,1.5,0.25
    { echo "0 15 8 $(seq -s ' ' 15)" && echo "1 20000 1 $(seq -s ' ' 20000)" && echo '2 3 1 1 1'; } >long
    same "$(trace-replay stats long --json | jq -c '[.from, .tasks, .duration_s.total, .rows_left_out]')" '["hawk",20015,200010120,1]'
    same "$(lines '1 15 5 60 8 50 100 8 100 100 1 1 1 1 1 1 0 0' | trace-replay stats - --json | jq -c '[.from, .tasks]')" '["swf",1]'
}

@test "joblog: tabs and quotes in a command, and our own log" {
    reads joblog.txt job,submit_s,duration_s 1,0,2 2,0.25,0.125
    same "$(trace-replay stats "$ROOT/tests/cli/stored/joblog" --json | jq -c '[.tasks, .duration_s.total]')" '[2,0.003]'
}

@test "the wrong table, and a file of no known format, are refused with what is needed" {
    # job_events, machine_events and task_usage
    for row in 0,,3418309,0,dXNlcg==,3,bmFtZQ==,bG9n 0,5,0,cGxhdA==,0.5,0.25 600,900,34,0,41,0.1,0.1,0.1,0,0,0.1,0,0,0.1,0,2.4,0.01,0,1,0; do
        fails 2 'google2011 needs the 13 columns of the task_events table' trace-replay stats - <<<"$row"
        fails 2 'stdin:1: no line is the header or a row of google2011; it needs the 13' trace-replay stats - --from google2011 <<<"$row"
    done
    # batch_instance and machine_usage
    for row in ins_7,M1,j_1,1,Terminated,10,12,m_3,1,1,13,16,0.69,0.7 m_19,386640,41,92,,,43.04,33.08,5; do
        fails 2 'alibaba2018 needs the 9 columns of the batch_task table' trace-replay stats - <<<"$row"
    done
    fails 2 'azure2021 needs the header app,func' trace-replay stats - <<<'HashOwner,HashApp,HashFunction,Trigger,1,2'
    # Its row would pass for one of Hawk's.
    fails 2 'stdin:1: no column is called submit_s' trace-replay stats - <<<$'job\tcpus\tstart\tduration_s\n3\t1\t0\t5'
    fails 2 'this is a2a-plan/1' trace-replay stats "$ROOT/tests/cli/stored/plan-1.jsonl"
    fails 2 'stdin:1: unknown format' trace-replay stats - <<<'Dear diary'
    fails 2 'no line is the header or a row of swf; it needs rows of 18 numbers' trace-replay stats "$TRACES/hawk.txt" --from swf
    fails 2 "'xml' is not one of jsonl" trace-replay stats "$TRACES/hawk.txt" --from xml
    gzip <"$TRACES/swf.txt" | head -c 60 >torn
    fails 2 'cut short' trace-replay stats torn
}

@test "a log without its header is read if --from names it, and a prompt is no header" {
    for file in joblog.txt azure2021.csv; do
        same "$(sed 1d "$TRACES/$file" | trace-replay convert - --from "${file%.*}" --strict | jq -c 'del(.job)')" \
            "$(trace-replay convert "$TRACES/$file" | jq -c 'del(.job)')"
    done
    same "$(lines '$ sacct -P -o User,JobID,Submit,Elapsed' 'User|JobID|Submit|Elapsed' 'ann|7|2024-03-01T09:00:00|01:00' |
        trace-replay convert - --strict)" '{"job":"7","submit_s":0,"duration_s":60,"user":"ann"}'
    same "$(lines 'Jobs of March' '1709283600|90' | trace-replay convert - --strict --columns Submit,ElapsedRaw | jq .duration_s)" 90
}

@test "real traces give their right answers" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip "FALCON_TEST_DATA is not set"
    same "$(real google2011-task-events.csv.gz '[.tasks, 3 * .tasks + .rows_left_out]')" '[1466,70000]'
    same "$(real azure2021.csv '[.tasks, .duration_s.total]')" '[199,10599.17]'
    same "$(real nasa-ipsc.swf.gz '[.tasks, .duration_s.total]')" '[18239,13950781]'
    work=$(jq -Rs '[split("\n")[:-1][] | split("|") | ([.[13, 12] + "Z" | fromdate] | .[0] - .[1]) * (.[18] | tonumber)] | add' \
        "$FALCON_TEST_DATA/traces/sacct.txt")
    same "$(real sacct.txt '[.tasks, .work_s]')" "[400,$work]"
}

@test "a bar in any free text of sacct shifts no field, and an ambiguous row is left out" {
    at=2024-03-01T09:00:00
    lines 'JobID|JobName|Submit|Elapsed|NCPUS|NNodes|Constraints' "1|n|$at|00:09:00|64|2|intel|amd" "2|a|b|$at|00:01:00|8|1|x" >log
    same "$(trace-replay convert log --strict | jq -c '[.duration_s, .cpus]' | xargs)" '[540,64] [60,8]'
    lines 'JobID|Submit|Elapsed|JobName|NCPUS|NNodes|Comment' "1|$at|00:09:00|n|64|2|1|b" >log
    fails 2 'makes the row ambiguous' trace-replay convert log
    lines 'JobID|Submit|Elapsed|NNodes' "1|$at|00:09:00|2" >log
    fails 0 'each job is given one cpu' trace-replay convert log
}

@test "sacct: a spreadsheet's days are not taken for seconds, and quoted cells are read" {
    lines JobID,Submit,Elapsed,NCPUS 1,45350.5,00:09:00,2 2,45352,00:01:00,4 >log
    fails 2 "log:2: the date may be a spreadsheet's count of days" trace-replay convert log
    lines '"JobID"|"Submit"|"Elapsed"|"NCPUS"' '"1"|"1709283600"|"00:09:00"|"2"' '"2"|"1709283660"|"00:01:00"|"4"' >log
    same "$(trace-replay convert log --strict | jq -c '[.submit_s, .duration_s, .cpus]' | xargs)" '[0,540,2] [60,60,4]'
}

@test "a row of totals is not taken for a sample of usage" {
    lines job,cpus a,0.5 b,2 Total,2.5 >samples
    fails 2 'samples:4: the row may be the total' trace-replay usage samples --by all
    lines job,cpus a,0.5 b,2 Total,1 >samples
    same "$(trace-replay usage samples | jq -c .jobs.Total.cpus)" '[[1,1]]'
}

@test "a job that was cancelled in the queue is no task" {
    lines 'JobID|Submit|Elapsed|NCPUS|State' '1|2024-03-01T09:00:00|00:00:00|512|CANCELLED by 5' \
        '2|2024-03-01T09:00:00|00:00:00|4|COMPLETED' >log
    same "$(trace-replay convert log | jq .cpus)" 4
    lines '1 0 -1 0 4 -1 -1 4 -1 -1 1 1 1 -1 1 -1 -1 -1' '2 5 10 0 -1 -1 -1 512 -1 -1 5 1 1 -1 1 -1 -1 -1' >log
    same "$(trace-replay convert log | jq .cpus)" 4
}

@test "an archive, and a stray quote that would swallow rows, are refused" {
    tar -czf archive -C "$TRACES" alibaba2018.csv
    fails 2 'not text; unpack an archive' trace-replay convert archive
    lines job,submit_s,duration_s,command '1,0,5,"my prog' 2,1,5,x '3,2,5,echo "hi"' >log
    fails 2 'log:2: a quote is never closed on its line' trace-replay convert log
}
