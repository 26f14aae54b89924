#!/usr/bin/env bats
# The logs of PBS, LSF and Grid Engine, Batsim's workloads, SWF's header, and partitions.

load ../support/common

TRACES=$ROOT/tests/cli/traces

# reads FILE ROW...: the file gives this CSV. Leaves its stderr in ./notes.
reads() {
    same "$(trace-replay convert "$TRACES/$1" --as csv 2>notes)" "$(lines "${@:2}")"
}

noted() {
    has "$(cat notes)" "$1"
}

# swf JOB PROCESSORS STATUS PARTITION
swf() {
    echo "$1 $1 5 60 $2 -1 -1 -1 100 -1 $3 1 1 -1 1 $4 -1 -1"
}

@test "pbs: ends of jobs, with their hosts, sizes and limits in each spelling" {
    reads pbs.log job,task,submit_s,duration_s,user,cpus,memory,gpus,requested_s,recorded_wait_s,nodes,exclusive,partition \
        70,,0,3600,ann,32,68719476736,4,360000,40,2,node,work 71,3,140,20,bob,5,41943040,,90,3500,1,,work 74,,340,100,bob,16,,2,,3400,3,,work
    noted ':6: left out 1 row: the record sums up an array'
    noted ':7: left out 1 row: the attempt was stopped'
    noted ':8: left out 1 row: the job never started'
}

@test "pbs: a record that can be read in two ways, or is cut short, is left out" {
    start='05/06/2024 09:00:00;E;1.srv;ctime=100 start=200'
    fails 2 "an attribute has two values ('queue')" trace-replay convert - <<<"$start jobname=a queue=b queue=c end=300"
    fails 2 'may be cut short' trace-replay convert - <<<"$start Resource_List.ncpus=1"
    fails 2 "the memory is not as in 64gb ('4qb')" trace-replay convert - <<<"$start Resource_List.mem=4qb end=300"
    fails 0 'its cpus are unknown' trace-replay convert - <<<"$start end=300"
    fails 2 'no job ends in this log' trace-replay convert - < <(head -n 3 "$TRACES/pbs.log")
}

@test "lsf: lists of hosts, begin times, arrays, run limits and exclusive hosts" {
    reads lsf.acct job,task,submit_s,duration_s,user,cpus,requested_s,recorded_wait_s,nodes,exclusive,partition \
        50,,0,600,ann,32,3600,100,2,node,normal 53,,30,30,ann,1,,930,1,,normal 51,4,600,60,ann,3,,240,1,,normal
    noted ':4: left out 1 row: the job never started'
    noted ':5: kept 1 task: it waited for other jobs'
    noted ':5: kept 1 task: its rusage[] is not simulated'
}

@test "lsf: a text may span lines, and a record that is cut short takes no other with it" {
    trace-replay convert "$TRACES/lsf.acct" >expected
    sed 's/a name/a\nname/' "$TRACES/lsf.acct" | trace-replay convert - | cmp - expected
    for size in 60 105; do
        { head -c $size "$TRACES/lsf.acct" && echo && cat "$TRACES/lsf.acct"; } >log
        fails 0 'log:1: left out 1 row' trace-replay convert log
        printed | cmp - expected
    done
    fails 2 'no JOB_FINISH record' trace-replay convert - < <(grep RESIZE "$TRACES/lsf.acct")
}

@test "gridengine: hard requests, colons in the category, and tasks of parallel jobs" {
    reads gridengine.txt job,task,submit_s,duration_s,user,cpus,memory,gpus,requested_s,recorded_wait_s,nodes,exclusive,partition \
        30,,0,600,ann,8,17179869184,,5400,60,,node,all.q 31,7,5,30,ann,1,500000000,2,600,0,1,,all.q
    noted ':3: kept 1 task: its memory is taken to be for each slot'
    noted ':4: left out 1 row: the line is one task of a parallel job'
    noted ':6: left out 1 row: the job never started'
}

@test "gridengine: times may be in milliseconds or microseconds, and more fields may follow" {
    trace-replay convert "$TRACES/gridengine.txt" >expected
    for zeros in 000 000000; do
        sed -E "s/(17149[0-9]{5})/\1$zeros/g; /^all/s/$/:NONE:0:qsub a.sh:12.5/" "$TRACES/gridengine.txt" | trace-replay convert - | cmp - expected
    done
}

@test "batsim: delays and their sequences, cut off at the walltime" {
    reads batsim.json job,submit_s,duration_s,user,cpus,requested_s a,0,20.25,ann,4,60 2,2.5,150.75,,1, 3,10,100,,2,100
    noted ":10: left out 1 row: the job's profile is no delay, so only a platform can time it ('flops')"
    noted ":11: left out 1 row: the job's profile has no valid delay or sequence ('loop')"
    same "$(trace-replay stats "$TRACES/batsim.json" --json | jq .machine.cpus)" 16
    trace-replay convert "$TRACES/batsim.json" >expected
    jq -c '{profiles, nb_res, jobs}' "$TRACES/batsim.json" | trace-replay convert - | cmp - expected
}

@test "batsim: a damaged workload is refused" {
    fails 2 'cut short' trace-replay convert - < <(head -n 15 "$TRACES/batsim.json")
    fails 2 'expected the end of the workload' trace-replay convert - < <(cat "$TRACES/batsim.json" "$TRACES/batsim.json")
    fails 2 "a profile of the job is not defined ('p')" trace-replay convert - <<<'{"jobs":[{"id":1,"subtime":0,"res":1,"profile":"p"}]}'
    fails 2 'a Batsim workload needs a list' trace-replay convert - <<<'{"nb_res":4}'
    same "$(trace-replay convert - <<<'{"submit_s":0,"duration_s":1,"profiles":2}' | jq .duration_s)" 1
}

@test "swf: the header states the machine, unless the jobs or another header contradict it" {
    machine() { trace-replay stats log --json "$@" 2>notes | jq -c .machine; }
    { lines '; MaxNodes: 4' ';MaxProcs:  64 (48 16)' && swf 1 8 1 1 && swf 2 8 1 2; } >log
    same "$(machine)" '{"cpus":64,"nodes":4}'
    same "$(machine --head 1)" '{"cpus":64,"nodes":4}'
    same "$(machine --partition 2)" null
    swf 3 65 1 1 >>log
    same "$(machine)" null
    noted 'the header states 64 processors, but a job has 65'
    echo '; MaxProcs: 128' >>log
    same "$(machine)" null
    noted 'machines of different sizes'
}

@test "swf: parts of jobs are kept if the log has no other lines for them" {
    { echo '; Preemption: Yes' && swf 1 8 2 -1 && swf 1 8 3 -1 && swf 2 -1 1 -1; } >log
    fails 0 'log:2: kept 2 tasks, from here on: it is one part' trace-replay convert log --strict
    fails 0 'log:4: kept 1 task: its processors are unknown' trace-replay convert log --strict
    sed -i s/Yes/Double/ log
    fails 0 'log:2: left out 2 rows' trace-replay convert log
}

@test "--partition picks jobs, and a log that mixes partitions says so" {
    lines job,submit_s,duration_s,partition a,0,1,gpu b,1,1,cpu c,2,1,cpu d,3,1,big e,4,1, >log
    fails 0 'the log mixes partitions, which are taken as one machine: cpu (2 tasks), gpu (1), big (1)' trace-replay stats log --json
    same "$(printed | jq -c .partitions)" '{"gpu":1,"cpu":2,"big":1}'
    same "$(trace-replay convert log --strict --partition cpu 2>&1 | jq -r .job | xargs)" 'b c'
    same "$(trace-replay convert log --partition big,gpu | jq -r .job | xargs)" 'a d'
    same "$(trace-replay sim log --partition gpu --json | jq -c '[.tasks, .trace_options.partition]')" '[1,"gpu"]'
    fails 2 "no task is in the partition 'gpus'; the log has cpu (2 tasks), gpu (1)" trace-replay convert log --partition cpu,gpus
    fails 2 'the log has no partitions' trace-replay convert - --partition a <<<$'job,submit_s,duration_s\na,0,1'
    fails 2 'no row is usable: the duration is negative' trace-replay convert - --partition a <<<$'submit_s,duration_s,partition\n0,-1,a'
    fails 2 'are for a file' trace-replay gen --tasks 1 --duration 1 --rate 1 --partition a
}

@test "the keys of a batch log are read, written, sped up and summed up" {
    task='{"job":"a","submit_s":0,"duration_s":10,"priority":-5000000000,"requested_s":40,"recorded_wait_s":0,"nodes":2,"exclusive":"node","partition":"=p,q"}'
    lines "$task" '{"job":"b","submit_s":0,"duration_s":10,"recorded_wait_s":30}' >log
    trace-replay convert log --as csv | trace-replay convert - --strict | cmp - log
    same "$(trace-replay convert log --speedup 2 | jq -c '[.requested_s, .recorded_wait_s]' | xargs)" '[20,0] [null,15]'
    same "$(trace-replay stats log --json | jq -c '[.requested_s, .recorded_wait_s.mean, .nodes]')" \
        '[{"tasks":1,"mean":40,"share_used":0.25},15,{"max":2,"exclusive_tasks":1}]'
    same "$(printf '{"submit_s":0,"duration_s":1,"exclusive":%s}\n' true false '"Yes"' 0 | trace-replay convert - --strict | jq .exclusive | xargs)" 'node null node null'
    for bad in '"requested_s":-1' '"recorded_wait_s":-1' '"nodes":1.5' '"exclusive":"user"'; do
        fails 2 'no row is usable' trace-replay convert - <<<"{\"submit_s\":0,\"duration_s\":1,$bad}"
    done
}

@test "the KTH log has its recorded waits and its machine" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip "FALCON_TEST_DATA is not set"
    mean=$(zcat "$FALCON_TEST_DATA/traces/kth-sp2.swf.gz" | awk '!/^;/ && $4 >= 0 { sum += $3; n++ } END { printf "%d", sum / n }')
    same "$(trace-replay stats "$FALCON_TEST_DATA/traces/kth-sp2.swf.gz" --json | jq -c '[.tasks, (.recorded_wait_s.mean | floor), .machine.cpus]')" "[28489,$mean,100]"
}

@test "pbs: hosts without slots, and a Cray's compute nodes" {
    local id=0
    for held in 'exec_host=a+b Resource_List.mppwidth=0' 'exec_host=login/0 Resource_List.nodect=1 Resource_List.mppwidth=48' \
        'exec_host=login/0 Resource_List.mppwidth=48 Resource_List.mppdepth=2 Resource_List.mppnodect=4'; do
        echo "05/06/2024 09:00:00;E;$((++id)).srv;ctime=100 start=200 $held end=300"
    done >log
    same "$(trace-replay convert log --strict | jq -c '[.cpus, .nodes]')" "$(lines '[2,2]' '[48,null]' '[96,4]')"
}

@test "pbs: a job that may have been suspended, or asked for memory with -L, is counted" {
    local id=0
    for rest in resources_used.walltime={00:58:00,00:00:00,00:10:00,600} 'Resource_Request_2.0=-L tasks=1:lprocs=1'{,:memory=4GB}; do
        echo "05/06/2024 09:00:00;E;$((++id)).srv;ctime=100 start=200 exec_host=a/0 end=3800 $rest"
    done >log
    fails 0 'log:3: kept 2 tasks, from here on: it used much less walltime' trace-replay convert log
    fails 0 'log:6: kept 1 task: the memory that it asked for with -L' trace-replay convert log
}

@test "pbs: of several names for GPUs, the one with the most counts" {
    echo '05/06/2024 09:00:00;E;1.srv;ctime=100 start=200 exec_host=a/0 Resource_List.ngpus=0 Resource_List.gpus=2 Resource_List.gpu=1 end=300' >log
    same "$(trace-replay convert log --strict | jq .gpus)" 2
}

@test "pbs: a request whose unit depends on the site is counted" {
    echo '05/06/2024 09:00:00;E;1.srv;ctime=100 start=200 exec_host=a/0 Resource_List.size=24 end=300' >log
    fails 0 'it asks for a size' trace-replay convert log
    sed -i 's/size=24/gres=gpus:2/' log
    fails 0 'it asks for GPUs by gres' trace-replay convert log
    sed -i 's/gres=gpus:2/gres=matlab:1/' log
    same "$(trace-replay convert log 2>&1 >/dev/null | grep -c 'asks for')" 0
}

@test "batsim: early versions count a sequence's repeats in nb" {
    echo '{"jobs":[{"id":1,"subtime":0,"res":1,"profile":"s"}],
        "profiles":{"p":{"type":"delay","delay":5},"s":{"type":"composed","nb":3,"seq":["p","p"]}}}' >log
    same "$(trace-replay convert log --strict | jq .duration_s)" 30
}
