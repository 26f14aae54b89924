#!/usr/bin/env bats
# Our own trace formats, and convert, gen and stats.
# shellcheck disable=SC2016 # messages quote keys in backticks

load ../support/common

STORED=$ROOT/tests/cli/stored/trace-1

# figures JQ-FILTER ARGUMENT...
figures() {
    trace-replay stats --json "${@:2}" | jq -c "$1"
}

as_csv() {
    trace-replay convert - --as csv "$@"
}

# chains JOBS LENGTH: in each job, a task waits for the next one in the file.
chains() {
    awk -v jobs="$1" -v size="$2" 'BEGIN {
        print "job,task,submit_s,duration_s,after"
        for (j = 1; j <= jobs; j++)
            for (t = 1; t <= size; t++)
                print "j" j "," t "," j ",1," (t < size ? t + 1 : "")
    }'
}

@test "a stored trace reads back the same in both forms, to the nanosecond" {
    for form in jsonl csv; do
        trace-replay convert "$STORED.$form" --strict | cmp - "$STORED.jsonl"
        trace-replay convert "$STORED.$form" --as csv | cmp - "$STORED.csv"
    done
}

@test "a trace may be as people and spreadsheets write it" {
    expected=$(lines job,submit_s,duration_s,prefer,after '7,0.5,1500,n1 n2,' 'b,2,0.001,,7')
    same "$(printf '\xef\xbb\xbfsep=;\r\nDuration_S;note;Job;Submit s;prefer;After\r\n\r\n1,5E+03;"x;\r\ny";7;0,5;"n1;n2";\r\n;;;;;\r\n0,001;;"b";2;;7' | as_csv --strict)" "$expected"
    same "$(printf '# mine\njob\tsubmit_s\tduration_s\tprefer\tafter\n 7 \t+0.50\t1500\t["n1","n2"]\nb\t2\t1e-3\t\t7\n' | as_csv --strict)" "$expected"
    same "$(lines '{ "duration_s": "1500", "job": 7, "submit_s": 5e-1, "prefer": "n1,n2", "x": {"y": [1, "}"]}, "user": null }' \
        '{"j\u006fb":"\u0062","submit_s":2,"duration_s":0.001,"after":7}' | as_csv --strict)" "$expected"
    same "$(printf 'job,submit_s,duration_s\nM\xfcller,0,1\n' | as_csv | tail -n 1)" M%FCller,0,1
}

@test "what a spreadsheet would have misread is told of" {
    same "$(figures .tasks - --strict <<<$'job,submit_s,duration_s\ra,0,1\nb,0,1')" 2
    fails 2 "stdin:3: a number has a point, where others have a comma ('2.500')" as_csv --strict <<<$'job;submit_s;duration_s\na;0,5;1\nb;2.500;1'
    lines job,submit_s,duration_s a,0,1 Total,1,2 Total,1,3 >rows
    fails 2 'rows:4: the row may be the total of those above it' trace-replay stats rows
    for total in TOTAL,3,10 ,3,10.001 Sum,3,10.09; do
        fails 2 'stdin:4: the row may be the total' trace-replay stats - < <(lines job,submit_s,duration_s a,1,2.5 b,2,7.5 "$total")
    done
    fails 0 'left out 1 row: `submit_s` is missing' trace-replay stats - < <(lines job,submit_s,duration_s a,1,2 b,2,7 Total,,9)
    fails 0 'left out 1 row: the function has no name' trace-replay stats - < <(lines app,func,end_timestamp,duration a,f,2,1 Total,,2,1)
    same "$(lines job,submit_s,duration_s a,0,1 b,0,1 c,0,2 Total,0,1 | figures .tasks - --strict)" 4
    same "$(lines job,submit_s,duration_s a,0,0 b,0,0 Total,1,0 | figures .tasks -)" 3
    same "$(printf '{"job":"%s","submit_s":0,"duration_s":%d}\n' a 1 b 1 Total 2 | figures .tasks -)" 3
}

@test "joined files may have different columns" {
    same "$(lines job,submit_s,duration_s,user a,0,1,ann job,submit_s,duration_s b,1,2 'duration_s;job;submit_s' '3;c;2' | as_csv --strict | xargs)" \
        'job,submit_s,duration_s,user a,0,1,ann b,1,2, c,2,3,'
}

@test "rows are sorted, and those of one instant keep their order" {
    same "$(lines job,submit_s,duration_s c,2,1 b,1,1 d,2,1 a,1,1 | as_csv | cut -d, -f1 | xargs)" 'job b a c d'
}

@test "unusable rows are counted by reason, and --strict refuses the first" {
    lines job,submit_s,duration_s a,0,1 b,0,-1 c,soon,1 d,0,-2 e,0 f,-1,1 g,0,1,5 h,1e30,1 >rows
    fails 0 'rows:3: left out 2 rows, from here on: the duration is negative' trace-replay convert rows
    same "$(printed)" '{"job":"a","submit_s":0,"duration_s":1}'
    same "$(figures '[.rows_left_out, [.left_out[] | .first_line]]' rows)" '[7,[3,4,6,7,8,9]]'
    fails 0 "rows:4: left out 1 row: a time is not a number ('soon')" trace-replay stats rows
    fails 2 'rows:3: the duration is negative' trace-replay convert rows --strict
    same "$(printed)" ''
    lines '{"job":"a","submit_s":0,"duration_s":1}' '{"job":"b","submit_s":0,"durat' '{"submit_s":0,"duration_s":1,"prefer":["rome"]}' >rows
    same "$(figures '[.tasks, .rows_left_out]' rows)" '[1,2]'
}

@test "a file with no usable row is refused, and an empty one has no tasks" {
    fails 2 'no row is usable: `duration_s` is missing' trace-replay stats - <<<'{"job":"a","submit_s":0}'
    fails 2 'stdin:1: no column is called submit_s' trace-replay stats - <<<'job,start,duration_s'
    fails 2 'stdin:2: a quote is never closed' trace-replay stats - <<<$'job,submit_s,duration_s\n"a,0,1\nb,0,1'
    same "$(figures '[.tasks, .tasks_per_s]' /dev/null)" '[0,null]'
    same "$(figures .tasks - <<<job,submit_s,duration_s)" 0
}

@test "a name in after that means nothing is told of, and a cycle is named" {
    lines job,task,submit_s,duration_s,after j,a,0,1, 'j,b,0,1,a typo' >rows
    fails 0 "rows:3: ignored 1 name: \`after\` names no task of the job, and no job ('typo')" trace-replay convert rows
    same "$(printed | jq -c .after | xargs)" 'null [a]'
    fails 2 "'typo'" trace-replay convert rows --strict
    lines job,task,submit_s,duration_s,after j,tail,0,1,a j,a,0,1,k k,,0,1,l l,,0,1,j >rows
    fails 2 "a dependency cycle: task 'tail' of job 'j' waits for task 'a' of job 'j', which waits for job 'k', which waits for job 'l', which" \
        trace-replay stats rows
    fails 2 "stdin:2: a dependency cycle: job 'j' waits for itself" trace-replay stats - <<<$'job,submit_s,duration_s,after\nj,0,1,j'
    same "$(chains 1 200000 | figures .dependencies -)" 199999
}

@test "--sample keeps whole jobs, unless one job is the trace" {
    chains 1000 3 | trace-replay convert - --sample 20% >some
    same "$(figures '[.tasks == 3 * .jobs, .jobs > 160, .jobs < 240]' some --strict)" '[true,true,true]'
    chains 1000 3 | trace-replay convert - --sample 20% | cmp - some
    chains 1000 3 | trace-replay convert - --sample 20% --seed 2 >other
    run ! cmp -s some other
    chains 1 3000 | trace-replay convert - --sample 0.2 >some
    same "$(figures '[.tasks > 520, .tasks < 680, .dependencies > 0]' some --strict)" '[true,true,true]'
}

@test "--head, --speedup and --median" {
    lines job,submit_s,duration_s,after c,30,9, a,10,1,c b,20,4,a >rows
    same "$(as_csv --head 2 --speedup 1k <rows | xargs)" 'job,submit_s,duration_s,after a,0.01,0.001, b,0.02,0.004,a'
    same "$(as_csv --median 5ms <rows | tail -n 2 | xargs)" 'b,0.025,0.005,a c,0.0375,0.01125,'
    fails 2 'over 126 years' trace-replay convert rows --speedup 1e-9
}

@test "-o replaces a file whole, and never the input" {
    cp "$STORED.csv" in
    fails 2 'is the input too' trace-replay convert in -o ./in
    # shellcheck disable=SC2094 # the mistake under test
    fails 2 'is the input too' trace-replay convert - -o in <in
    fails 2 'unknown format' trace-replay convert - -o in <<<nonsense
    cmp in "$STORED.csv"
    fails 3 'cannot write' trace-replay convert in -o /dev/full
}

@test "gen gives the same bytes for a seed, and the tasks that other commands generate" {
    options=(--tasks 1000 --duration trimodal --rate 1k --job-size 3 --objects 50 --zipf 1 --data-nodes 10 --replicas 3)
    trace-replay gen "${options[@]}" -o one
    trace-replay gen "${options[@]}" --seed 1 | cmp - one
    trace-replay gen "${options[@]}" --seed 2 -o two
    run ! cmp -s one two
    same "$(figures 'del(.trace, .from)' one)" "$(figures 'del(.trace, .from)' "${options[@]}")"
    same "$(jq -sc '[(map(.duration_s), map(.prefer | unique | length) | unique), (map(.job), map([.object, .prefer]), map(.object) | unique | length)]' one)" \
        '[[0.0001,0.00025,0.0005],[3],334,50,50]'
}

@test "gen deals jobs to users, and gives each task its input" {
    options=(--tasks 8 --duration exp:1 --rate 1 --job-size 2)
    trace-replay gen "${options[@]}" --users 3 --input-bytes 64MB -o dealt
    same "$(jq -sc '[map(.user), (map(.input_bytes) | unique)]' dealt)" '[["u0","u0","u1","u1","u2","u2","u0","u0"],[64000000]]'
    same "$(jq -c 'del(.user, .input_bytes)' dealt)" "$(trace-replay gen "${options[@]}" | jq -c .)"
    same "$(figures '[.users, .input_bytes]' "${options[@]}" --users 3 --input-bytes 1KB)" '[3,8000]'
}

@test "gen's rate swings about its mean" {
    # Over half a turn, a sine's mean is 2 / pi: 1/2 + 0.8 / pi of the tasks come in the first half.
    trace-replay gen --tasks 20k --duration 1 --rate 10 --swing 80% --period 100 -o swung
    jq -se '(map(select(.submit_s % 100 < 50)) | length / 20000 - 0.755 | fabs < 0.015) and (last.submit_s - 2000 | fabs < 60)' swung
}

@test "the generator's options are checked" {
    fails 2 '--period needs --swing' trace-replay gen --tasks 1 --rate 1 --duration 1 --period 1h
    fails 2 'over 1' trace-replay gen --tasks 1 --rate 1 --duration 1 --swing 2
    fails 2 'go with --tasks' trace-replay stats "$STORED.csv" --users 5
    fails 2 'needs --rate' trace-replay gen --tasks 1 --duration 1
    fails 2 'needs --duration' trace-replay gen --tasks 1 --rate 1
    fails 2 '--zipf needs --objects' trace-replay gen --tasks 1 --rate 1 --duration 1 --zipf 1
    fails 2 '--replicas needs' trace-replay gen --tasks 1 --rate 1 --duration 1 --data-nodes 2 --replicas 3
    fails 2 'go with --tasks' trace-replay stats "$STORED.csv" --rate 5
    lines '# measured' '1ms 3' '2ms,0' >durations
    same "$(figures '[.duration_s | .min, .max]' --tasks 99 --rate 1 --duration file:durations)" '[0.001,0.001]'
    echo long >>durations
    fails 2 "durations:4: 'long' is not a duration" trace-replay gen --tasks 1 --rate 1 --duration file:durations
}

@test "stats gives each figure" {
    lines job,submit_s,duration_s,cpus,user,object,after a,0,4,2,ann,x, b,1,1,0.5,bob,x,a a,2,2,3,ann,y, c,4,1,4,,x,a d,4,0,9,,, >rows
    same "$(figures '[.format, .from, .tasks, .jobs, .users, .span_s, .tasks_per_s, .work_s, .objects, .top_objects_share, .dependencies]' rows)" \
        '["trace-stats/1","csv",5,4,2,4,1.25,19,2,0.75,2]'
    same "$(figures '[(.duration_s | .total, .p50, .max), .cpus.max, .slots[]]' rows)" '[8,1,4,9,3.8,5]'
    has "$(trace-replay stats rows | tr -s ' ')" 'slots mean 3.8, peak 5'
}

@test "a temporary directory that cannot be written is a failure of the surroundings" {
    trace-replay gen --tasks 50k --duration 1 --rate 1 -o large
    TMPDIR=/no/such fails 3 'TMPDIR can name another' trace-replay convert large
}

@test "what is beyond the limits of a trace is refused" {
    fails 2 'longer than the limit of 4 MiB' trace-replay stats - < <(tr '\0' x </dev/zero)
    fails 2 'longer than the limit of 64 MiB' trace-replay gen --tasks 1 --rate 1 --duration file:- < <(yes "1ms$(printf %1000s '')")
    fails 2 'instances is not from 1 to ten million' trace-replay stats - <<<M1,10000001,j,1,Terminated,1,5,100,1
    fails 2 'is not one JSON object' trace-replay stats - < <(printf '{"x":' && head -c 100000 /dev/zero | tr '\0' '[')
}

@test "endless input that gives no task meets a limit" {
    for pair in '=' '=# note' '=,,' '=; note' job,submit_s,duration_s={,'#',a\,0\,-1,job\,submit_s\,duration_s} '[=,' \
        '{"a":1}={}' 'JobID|Submit|Elapsed=JobID|Submit|Elapsed' '=1,,7,0,3,8,u,1,9,0,0,0,0'; do
        fails 2 'than the limit of 2000000' trace-replay stats - < <(echo "${pair%=*}" && yes "${pair#*=}")
    done
    fails 2 'unknown format' trace-replay stats - < <(yes)
    fails 2 'than the limit of 2000000' trace-replay gen --tasks 1 --rate 1 --duration file:- < <(yes '# note')
    fails 2 'more rows than the limit of' trace-replay gen --tasks 1 --rate 1 --duration file:- < <(yes 1)
}

@test "no name in CSV can become a formula, and each reads back the same" {
    jq -nc '("=1+2", "@SUM(A1)", "-x", "+y,z", " =a", "\u0027=b", "#7", "-5") as $name |
        {job: $name, submit_s: 0, duration_s: 1, user: $name, object: $name},
        {job: "after \($name)", task: $name, submit_s: 0, duration_s: 1},
        {job: "last", submit_s: 0, duration_s: 1, after: [$name, "-5"]}' | trace-replay convert - --strict >names
    as_csv <names >table
    run ! grep -E '(^|,)"? *([=@]|[-+][^5])' <(sed 's/+y,z//' table)
    has "$(cat table)" "\"'=1+2 -5\""
    trace-replay convert table --strict | cmp - names
}
