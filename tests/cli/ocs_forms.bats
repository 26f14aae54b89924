#!/usr/bin/env bats
# The readers of ocs-sched give the same result for every form of a file that falcon-files(7) allows.

load ../support/common
load ../support/forms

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

@test "a heading or a quoted line is no prompt, and a header is no title" {
    for heading in '% done' '$ cost'; do
        same "$(lines "$heading,src,dst,bytes" 1,0,1,100 1,1,0,7 | ocs-sched demand - | jq -c .bytes)" '[[0,100],[7,0]]'
        same "$(lines "$heading,job,submit_s,duration_s" 5,a,0,1 | trace-replay convert - | jq -r .job)" a
    done
    fails 2 'stdin:1:' a2a-plan topo --sft 2,2,3 --failures - <<<$'> leaf0:spine0\nh1'
    same "$(lines src,dst,bytes a,b,100 '[[x]],b,5' | ocs-sched demand - | jq .ports)" 3
    fails 2 'stdin:3:' ocs-sched demand - <<<$'src,dst,bytes\na,b,100\n{"src":"a","dst":"c","bytes":5}'
}

@test "after a decimal comma, a point may be for thousands" {
    fails 2 'mark for thousands' ocs-sched demand - --unit 1MB <<<$'src\tdst\tbytes\na\tb\t1,5\nb\ta\t1.500'
    fails 0 'left out 1 row' trace-replay convert - <<<$'job\tsubmit_s\tduration_s\na\t0\t1,5\nb\t0\t1.500\nc\t0\t2.5'
    same "$(printed | jq -j .job)" ac
}
