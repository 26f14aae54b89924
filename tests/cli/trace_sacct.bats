#!/usr/bin/env bats
# sacct's output in each form that it takes, and what each of its columns means.

load ../support/common

AT=2024-05-06T08:00:00

# gives FILTER VALUE...: ./log is read with no loss, and jq prints these values for its tasks.
gives() {
    trace-replay convert log --strict >tasks 2>notes || { cat notes && false; }
    same "$(jq -c "$1" tasks)" "$(lines "${@:2}")"
}

@test "a job arrives when it became eligible, and its recorded wait counts from there" {
    lines 'JobID|Submit|Eligible|Start|Elapsed|NCPUS' "1|$AT|$AT|2024-05-06T08:00:07|01:00|1" \
        "2|$AT|2024-05-06T10:00:00|2024-05-06T10:01:00|01:00|1" "3|$AT|Unknown|2024-05-06T08:00:30|01:00|1" >log
    gives '[.job, .submit_s, .recorded_wait_s]' '["1",0,7]' '["3",0,30]' '["2",7200,60]'
    lines 'JobID|Submit|End|Elapsed|NCPUS' "1|$AT|2024-05-06T08:05:00|01:00|1" >log
    gives .recorded_wait_s 240
    lines 'JobID|Submit|Planned|Elapsed|NCPUS' "1|$AT|00:02:00|01:00|1" >log
    gives .recorded_wait_s 120
    lines 'JobID|Submit|Elapsed|NCPUS' "1|$AT|01:00|1" >log
    gives .recorded_wait_s null
}

@test "a job that starts before its submission, as when the clocks go back, has no recorded wait" {
    lines 'JobID|Submit|Start|Elapsed|NCPUS' '1|2024-10-27T02:50:00|2024-10-27T02:10:00|01:00|1' >log
    gives '[.duration_s, .recorded_wait_s]' '[60,null]'
    has "$(cat notes)" 'log:2: kept 1 task: it starts before it is eligible'
}

@test "time limits, and the words and numbers that stand for none" {
    lines 'JobID|Submit|Elapsed|NCPUS|Timelimit' >log
    for limit in 2-03:00:00 30:00 UNLIMITED Partition_Limit INVALID; do echo "$limit|$AT|01:00|1|$limit"; done >>log
    gives .requested_s 183600 1800 null null null
    lines 'JobID|Submit|Elapsed|NCPUS|TimelimitRaw' "1|$AT|01:00|1|90" "2|$AT|01:00|1|4294967295" >log
    gives .requested_s 5400 null
    for limit in 90 1-02:30; do
        fails 2 "the time limit is not as in 1-02:30:00 ('$limit')" trace-replay convert - <<<"JobID|Submit|Elapsed|Timelimit"$'\n'"1|$AT|01:00|$limit"
    done
    fails 2 'the elapsed time is not' trace-replay convert - <<<"JobID|Submit|Elapsed"$'\n'"1|$AT|0.0625"
}

@test "priorities keep all of their 32 bits" {
    lines 'JobID|Priority|Submit|Elapsed|NCPUS' "1|4294901757|$AT|01:00|1" "2|4294901759|$AT|01:00|1" >log
    gives .priority 4294901757 4294901759
    trace-replay convert tasks --as csv | trace-replay convert - | cmp - tasks
}

@test "cpus, memory, GPUs and nodes are those allocated, or else those asked for" {
    lines 'JobID|Submit|Elapsed|ReqCPUS|ReqTRES|AllocTRES' \
        "1|$AT|01:00|1|cpu=1,mem=1G,node=1|billing=9,cpu=64,gres/gpu:a100=3,gres/gpu=4,gres/gpumem=80G,mem=1.50T,node=2" \
        "2|$AT|01:00|2|cpu=2,gres/gpu:a=1,gres/gpu:b=2,mem=500,node=1|" >log
    gives '[.cpus, .memory, .gpus, .nodes]' '[64,1649267441664,4,2]' '[2,524288000,3,1]'
    lines 'JobID|Submit|Elapsed|NCPUS|NNodes|AllocGRES|ReqGRES' "1|$AT|01:00|8|2|gpu:k80:4,mic:1|gpu:2" "2|$AT|01:00|8|3||gpu" >log
    gives .gpus 4 3
}

@test "ReqMem is for a cpu, a node or the job" {
    lines 'JobID|Submit|Elapsed|NCPUS|NNodes|ReqMem' >log
    for memory in 100Mc 100Mn 100M 2147483748Mn 0n '0?'; do echo "$memory|$AT|01:00|8|2|$memory"; done >>log
    gives '(.memory // 0) / 1048576' 800 200 100 800 0 0
}

@test "sbatch --exclusive takes whole nodes, but the same option of srun does not" {
    lines 'JobID|Submit|Elapsed|NCPUS|SubmitLine' "1|$AT|01:00|8|sbatch -N 1 --exclusive a.sh" \
        "2|$AT|01:00|8|sbatch --exclusive=user a.sh" "3|$AT|01:00|8|sbatch --wrap srun --exclusive a" >log
    gives .exclusive '"node"' null null
}

@test "several texts of a row may hold bars" {
    lines 'Comment|Constraints|ConsumedEnergyRaw|Elapsed|JobID|JobName|NCPUS|Submit|WorkDir' \
        "a|b|x|y|0|00:02:00|1|p|q|6|$AT|/a|b" "||0|00:03:00|2|7|5|$AT|/" "|||0|00:04:00|3|||4|$AT|" >log
    gives '[.job, .duration_s, .cpus]' '["1",120,6]' '["2",180,5]' '["3",240,4]'
}

@test "a text may span lines, at the start, in the middle or at the end of a row" {
    script=$'sbatch --wrap cd a\n\n# 5|6\nb | c|7\n'
    for columns in 'JobID|Submit|Elapsed|SubmitLine|NCPUS' 'JobID|Submit|Elapsed|NCPUS|SubmitLine' \
        'SubmitLine|JobID|Submit|Elapsed|NCPUS' 'JobID|SubmitLine|Submit|Elapsed|NCPUS' 'User|SubmitLine|Elapsed|JobID|NCPUS|Submit'; do
        echo "$columns" >log
        for id in 1 2 3 4; do
            row=${columns/JobID/$id} text=$script
            [ $id != 3 ] || text=plain
            row=${row/SubmitLine/"$text"} row=${row/Submit/$AT} row=${row/Elapsed/0$id:00} row=${row/User/ann}
            echo "${row/NCPUS/1$id}"
        done >>log
        echo "$columns"
        gives '[.duration_s, .cpus]' '[60,11]' '[120,12]' '[180,13]' '[240,14]'
    done
}

@test "a text may be a long script" {
    { echo 'JobID|Submit|Elapsed|SubmitLine|NCPUS' && echo "1|$AT|01:00|sbatch --wrap" && seq 5000 && echo 'done|8'; } >log
    gives .cpus 8
}

@test "a first line that would pass for a whole row is read with the rest of its text" {
    lines 'JobID|Submit|Elapsed|SubmitLine|NCPUS' "1|$AT|01:00|sbatch --wrap a|5" 'b|8' "2|$AT|01:00|c|2" >log
    gives .cpus 8 2
}

@test "a line of a text may start as a row does" {
    lines 'JobID|Elapsed|Comment|NCPUS|Submit' '1|01:00|a' '7|8' "55|13|$AT" "2|01:00|b|14|$AT" >log
    gives '[.job, .cpus]' '["1",13]' '["2",14]'
}

@test "a line that may belong to either of two rows makes the one that it would change ambiguous" {
    lines 'NCPUS|JobName|Submit|JobID|Elapsed|Comment' "11|a|$AT|1|01:00|b" '12|c' "5|d|$AT|2|01:00|e" >log
    fails 0 'log:4: left out 1 row: a separator in one of its texts makes the row ambiguous' trace-replay convert log
    same "$(printed | jq .cpus)" 11
}

@test "a job that is named as a column is no header, and a heading may have digits" {
    lines 'JobID|JobName|Submit|ElapsedRaw|NCPUS|Cost2020' '1|Submit|1714982400|60|1|a' '2|JobID|1714982400|60|2|b' >log
    gives .cpus 1 2
}

@test "ids need not be numbers" {
    lines 'JobID|JobName|Submit|Elapsed|NCPUS' "j1|a|$AT|01:00|1" "j2|b|$AT|01:00|2" >log
    gives .job '"j1"' '"j2"'
}

@test "a row that is cut short is counted, and takes no other row with it" {
    for cut in "2|$AT|01:00" "2|$AT|01:00|name" 2\|2024-05; do
        lines 'JobID|Submit|Elapsed|JobName|NCPUS' "1|$AT|01:00|a|1" "$cut" "3|$AT|01:00|c|3" >log
        fails 0 'log:3: left out 1 row: the row does not have a cell for each column' trace-replay convert log
        same "$(printed | jq .cpus | xargs)" '1 3'
    done
    lines 'JobID|Submit|Elapsed|NCPUS|JobName' "1|$AT|01:00|1|a" "2|$AT|01:" >log
    fails 0 'log:3: left out 1 row' trace-replay convert log
}

@test "with --delimiter, lists of resources and of nodes stay whole" {
    lines JobID,NodeList,Submit,Elapsed,ReqTRES,AllocTRES,Timelimit \
        "1,n[1,3],$AT,01:00,cpu=2,node=1,billing=8,cpu=8,gres/gpu=2,mem=1G,node=2,05:00" >log
    gives '[.cpus, .gpus, .nodes, .requested_s]' '[8,2,2,300]'
}

# fixed JOBID NAME PARTITION ELAPSED TRES NCPUS: a row as sacct aligns it.
fixed() {
    printf '%-12s %10s %10s %19s %10s %10s %10s \n' "$1" "$2" "$3" "${7:-$AT}" "$4" "$5" "$6"
}

fixed_header() {
    fixed JobID JobName Partition Elapsed AllocTRES NCPUS Submit
    echo '------------ ---------- ---------- ------------------- ---------- ---------- ---------- '
}

@test "fixed widths: blanks in a cell, empty cells, a time that overflows, and joined files" {
    { fixed_header && fixed 1 'a b 3' main 00:01:00 '' 4 && fixed 2 '' main 12-00:00:00 cpu=6 6 &&
        fixed_header && fixed 3 $'two\nlines' main 00:03:00 cpu=2 2; } >log
    gives '[.job, .duration_s, .cpus]' '["1",60,4]' '["2",1036800,6]' '["3",180,2]'
    sed -i 's/ *$//' log
    gives .cpus 4 6 2
    sed -i /^---/d log
    fails 2 'no line of hyphens below the header' trace-replay convert log
}

@test "fixed widths: a value that sacct cut short is not taken for whole" {
    { fixed_header && fixed 12345678_10+ a main 01:00 cpu=16,gr+ 16 && fixed 12345678_10+ batch '' 01:00 '' 16 &&
        fixed 12345678_10+ a main 01:00 cpu=16,gr+ 16; } >log
    fails 0 'log:3: kept 2 tasks, from here on: its list of resources is cut short' trace-replay convert log
    same "$(printed | jq .cpus | xargs)" '16 16'
    fails 2 'log:4: the row is a step' trace-replay convert log --strict
    lines 'JobID|Submit|Elapsed|AllocTRES' "1|$AT|01:00|cpu=12+" >log
    fails 2 'the list of resources is cut short' trace-replay convert log
    lines 'JobID|Submit|Elapsed|NCPUS' "12345678_10+|$AT|01:00|1" >log
    fails 2 'the id is cut short, so the row may be a job or a step' trace-replay convert log
}

@test "steps are told from jobs without a JobID too, or else the doubt is told" {
    lines 'User|Submit|Elapsed|NCPUS' "ann|$AT|01:00|4" "|$AT|01:00|4" "|$AT|00:30|2" >log
    fails 0 'log:3: left out 2 rows, from here on: the row is a step' trace-replay convert log
    lines 'Submit|Elapsed|NCPUS' "$AT|01:00|4" "$AT|01:00|4" >log
    gives .cpus 4 4
    has "$(cat notes)" 'any steps in it are taken for jobs'
}

@test "a job that two joined logs list counts once, but each attempt of a requeued job counts" {
    lines 'JobID|Submit|Elapsed|NCPUS' "1|$AT|01:00|1" "2_1|$AT|01:00|1" "2_2|$AT|01:00|1" >march
    lines 'JobID|Submit|Elapsed|NCPUS' "2_2|$AT|01:00|1" "1|$AT|01:00|1" '1|2024-05-06T09:00:00|01:00|1' >april
    cat march april >log
    fails 0 'log: left out 2 rows: the job is listed twice (2)' trace-replay convert log
    same "$(printed | jq -r '.job + (.task // "")' | xargs)" '1 21 22 1'
}

@test "mixed clusters and heterogeneous jobs are told of" {
    lines 'JobID|Cluster|Submit|Elapsed|NCPUS' "1+0|east|$AT|01:00|1" "1+1|east|$AT|01:00|8" "1|west|$AT|01:00|2" >log
    gives .cpus 1 8 2
    has "$(cat notes)" 'the log mixes clusters'
    has "$(cat notes)" 'kept 2 tasks, from here on: it is one part of a heterogeneous job'
}

@test "GRES columns may name GPUs by Slurm's number, and count them for the job or for each task" {
    lines 'JobID|Submit|Elapsed|NCPUS|NNodes|AllocGRES|ReqGRES' >log
    local number=0
    for gres in '7696487:4|' '7696487:0|' '|PER_JOB:gpu:3' '|PER_NODE:gpu:3' '|PER_JOB:mic:1,gpu:k80:5' '|PER_TASK:gpu:1'; do
        echo "$((++number))|$AT|01:00|8|2|$gres"
    done >>log
    gives .gpus 4 null 3 6 5 2
    has "$(cat notes)" 'log:7: kept 1 task: its GPUs are for each task or socket'
}

@test "a job of no time is counted if the log does not show whether it ran" {
    lines 'JobID|Submit|Start|End|NCPUS' "1|$AT|2024-05-07T09:00:00|2024-05-07T09:00:00|4096" >log
    gives .duration_s 0
    has "$(cat notes)" 'log:2: kept 1 task: it took no time'
    sed -i '1s/$/|State/; 2s/$/|COMPLETED/' log
    gives .duration_s 0
    same "$(cat notes)" ''
}
