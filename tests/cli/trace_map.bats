#!/usr/bin/env bats
# --map, which reads any table with a header.

load ../support/common

# gives MAP FILTER VALUE...: ./table is read with no loss, and jq prints these values for its tasks.
gives() {
    trace-replay convert table --strict --map "$1" >tasks
    same "$(jq -c "$2" tasks)" "$(lines "${@:3}")"
}

@test "a duration and a wait follow from the instants that a table has" {
    lines id,made,ready,began,ended,ran,waited a,100,100,100,160,60,0 b,110,150,200,230,30,90 >table
    times='[.submit_s, .duration_s, .recorded_wait_s]'
    for map in start_s=began,end_s=ended start=began,duration=ran end=ended,duration=ran end=ended,recorded_wait=waited; do
        gives "submit_s=made,$map" "$times" '[0,60,0]' '[10,30,90]'
    done
    gives submit=made,eligible=ready,start=began,end=ended "$times" '[0,60,0]' '[50,30,50]'
    gives start=began,end=ended,recorded_wait=waited "$times" '[0,60,0]' '[10,30,90]'
    fails 0 "each task's start stands for it" trace-replay convert table --map start=began,end=ended
    same "$(printed | jq -c "$times" | xargs)" '[0,60,null] [100,30,null]'
    fails 2 'needs a column for duration_s, or for start_s and end_s' trace-replay convert table --map submit=made,end=ended
    fails 2 'needs a column for submit_s' trace-replay convert table --map duration=ran
}

@test "a unit is the value's own, or the map's, or the heading's" {
    lines 'at,Run time (ms),cpu_milli,mem,limit,gpu_pct' 1714982400123456789,1500,2500,2,90,50 1714982400123456790,2m,500m,512Mi,1-00:00:00,200 >table
    gives 'submit_s=at:ns,duration_s=Run time (ms),cpus=cpu_milli,memory=mem:GB,requested_s=limit:m,gpus=gpu_pct' \
        '[.submit_s, .duration_s, .cpus, .memory, .requested_s, .gpus]' '[0,1.5,2.5,2000000000,5400,1]' '[1e-09,120,0.5,536870912,86400,2]'
    lines t,runMs,memMB,n 0,250,3,8 >table
    gives submit=t,duration=runMs,memory=memMB,cpus=n:0.5,priority=n:-1 '[.duration_s, .memory, .cpus, .priority]' '[0.25,3000000,4,-8]'
    gives submit=t,duration=runMs:s .duration_s 250
    fails 2 "the 'min' of run_min may or may not be a unit" trace-replay convert table --map duration=run_min
    fails 2 "'GB' is no unit for duration_s" trace-replay convert table --map duration=runMs:GB
}

@test "dates may have zones and fractions, but may not be mixed with numbers" {
    lines at,ran '2024-05-06T10:00:00+02:00,1' '2024-05-06 08:00:01.5Z,1' '2024/05/06 08:01,1' '2024-05-06 03:32:00 -0430,1' >table
    gives submit=at,duration=ran .submit_s 0 1.5 60 120
    echo 45418.4,1 >>table
    fails 2 "table:6: some times are dates, and others numbers" trace-replay convert table --strict --map submit=at,duration=ran
}

@test "a spreadsheet's count of days needs its unit" {
    lines at,end 45418.5,45418.75 >table
    fails 2 "table:2: '45418.5' may be seconds, or a spreadsheet's count of days" trace-replay convert table --map start=at,end=end
    gives start=at:d,end=end:d .duration_s 21600
    gives start=at:s,end=end:s .duration_s 0.25
}

@test "a value that could mean two things is left out" {
    refused() { fails 2 "$1" trace-replay convert - --map submit=at,duration=ran <<<$'at\tran\n'"$2"; }
    refused 'neither a number nor as in 2024-03-01 09:30:00' $'05/06/2024 08:00:00\t1'
    refused 'neither a number nor as in 02:30:00' $'0\t10:30'
    refused 'for decimals or for thousands' $'0\t1,500'
    refused 'over 126 years; check its unit' $'1714982400000\t1'
    refused 'a time is negative' $'0\t-1'
}

@test "jobs that never started or have not ended are counted" {
    lines at,began,ended,gpus 0,5,9,NA 1,,, 2,NULL,7,1 3,4,NaN,1 9,8,10,1 >table
    fails 0 'table:3: left out 2 rows, from here on: the job never started' trace-replay convert table --map submit=at,start=began,end=ended
    same "$(printed | jq -c '[.duration_s, .gpus]')" '[4,null]'
    has "$(cat "$BATS_TEST_TMPDIR/stderr")" 'table:5: left out 1 row: the job has not finished'
    has "$(cat "$BATS_TEST_TMPDIR/stderr")" 'table:6: left out 1 row: the job starts before it is submitted'
}

@test "a spreadsheet's table: a title, semicolons, decimal commas, odd headings and a second header" {
    lines 'Jobs of May' 'Name;Queued, local;Run: wall;user;after' 'a;0;1,5;ann;' 'Run: wall;Name;Queued, local;after' '2,25;b;0,5;a' >table
    gives 'job=name,submit=Queued, local,duration=Run: wall:' '[.job, .submit_s, .duration_s, .user, .after]' \
        '["a",0,1.5,"ann",null]' '["b",0.5,2.25,null,["a"]]'
}

@test "--map may be repeated, and a result records all of it" {
    lines at,ran,cpus 0,1,2 >table
    same "$(trace-replay sim table --map submit=at --map duration=ran,gpus=cpus:0.5 --nodes 1 --json | jq -r .trace_options.map)" \
        submit=at,duration=ran,gpus=cpus:0.5
    gives submit=at,duration=ran,gpus=cpus '[.cpus, .gpus]' '[null,2]'
}

@test "a wrong map is refused, with the cause" {
    lines 'A title' at,ran 0,1 >table
    fails 2 'table:2: no column is called run, which --map names' trace-replay convert table --map submit=at,duration=run
    fails 2 "'cores=at' is not KEY=COLUMN[:UNIT] with one of the keys job," trace-replay convert table --map cores=at
    fails 2 'submit_s is given twice' trace-replay convert table --map submit=at --map submit_s=ran
    fails 2 'leave out --from' trace-replay convert table --map submit=at --from swf
    fails 2 '--map reads any table' trace-replay convert table
}

@test "among dates, an instant of 0 is one that never came" {
    lines s,b,e 0,1714982410,1714982500 1714982400,1714982410,1714982500 1714982400,0,0 1714982400,1714982410,0 >log
    fails 0 'log:4: left out 1 row: the job never started' trace-replay convert log --map submit=s,start=b,end=e
    same "$(printed | jq -c '[.submit_s, .duration_s, .recorded_wait_s]')" '[0,90,10]'
    fails 0 'log:5: left out 1 row: the job has not finished' trace-replay convert log --map submit=s,start=b,end=e
    lines s,run '2024-05-06 08:00:00,5' '1970-01-01 01:00:00,6' >log
    fails 0 'log:3: left out 1 row' trace-replay convert log --map submit=s,duration=run
    same "$(printed | jq -c '[.submit_s, .duration_s]')" '[0,5]'
}

@test "an instant of 0 above the first date is refused" {
    lines s,run 0,10 1700000000,10 >log
    fails 2 'log:3: this row has a date, and one above has an instant of 0' trace-replay convert log --map submit=s,duration=run
}

@test "a job without a time limit is kept" {
    lines t,run,limit 1,5,-1 2,5,UNLIMITED 3,5,Partition_Limit 4,5,9 >log
    same "$(trace-replay convert log --strict --map submit=t,duration=run,requested=limit | jq -sc 'map(.requested_s)')" '[null,null,null,9]'
}
