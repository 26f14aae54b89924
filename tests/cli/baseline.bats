#!/usr/bin/env bats
# A batch log's own machine, its recorded waits beside the simulated ones, and --more-load.

load ../support/common

# make_log WAIT: two jobs of an hour that each fill the machine. So the second waits for an hour,
# though the log says WAIT.
make_log() {
    lines '; MaxProcs: 4' "1 0 ${2:-0} 3600 4 -1 -1 4 3600 -1 1 1 1 -1 -1 -1 -1 -1" \
        "2 0 $1 3600 4 -1 -1 4 3600 -1 1 1 1 -1 -1 -1 -1 -1" >log.swf
}

# Five weeks and a day of jobs, from three users, a few of them very large.
make_weeks() {
    jq -nc 'range(3000) | {job: "j\(.)", user: "u\(. % 3)", submit_s: (1037 * .), cpus: (1 + . % 7), recorded_wait_s: 5,
        duration_s: (if . % 97 == 0 then 90000 + . else 10 + . % 1000 end)}' >weeks
}

each() {
    jq -r "$1" | paste -sd ' '
}

@test "every form of answer shows the recorded waits beside those simulated on the log's machine" {
    make_log 4000
    trace-replay sim log.swf >own
    trace-replay sim log.swf --nodes 50 >larger
    trace-replay sweep log.swf --nodes 5,6 -o out --html page.html >swept
    trace-replay report out --where nodes=6 >reported
    for answer in own larger swept reported; do
        grep -E '^recorded +33.3 min +0 +1.11 h +1.11 h$' $answer
        grep -E '^simulated +30 min +0 +1 h +1 h$' $answer
        has "$(cat $answer)" 'from its header.'
        has "$(cat $answer)" 'The simulated waits agree with the recorded ones.'
    done
    has "$(cat page.html)" '<td>recorded</td><td class="r">33.3 min</td>'
    has "$(cat page.html)" '<td>simulated</td><td class="r">30 min</td>'
    same "$(trace-replay report out --json | each '.advice[] | .recorded.wait_s.max, .baseline.wait_s.max, .baseline.doubtful')" \
        '4000 3600 false'
}

@test "the baseline is the same whatever cluster or load is asked about" {
    make_log 4000
    echo '{"racks": [{"nodes": 3}, {"nodes": 3}]}' >cluster
    for options in '' '--nodes 9 --slots 3' '--slots 3' '--cluster cluster' '--nodes 8 --racks 8' '--more-load 100%' \
        '--nodes 1 --grow-at 1s --grow-to 2' '--utilization 0.3' '--scheduler conservative'; do
        # shellcheck disable=SC2086
        same "$options: $(trace-replay sim log.swf $options --json |
            each '.recorded.tasks, .recorded.wait_s.mean, (.baseline | .nodes * .slots, .wait_s.mean, .stated)')" \
            "$options: 2 2000 4 1800 true"
    done
}

@test "without a header, the machine is the most that was in use" {
    make_log 0
    sed -i 1d log.swf
    has "$(trace-replay sim log.swf)" 'has 8 processors, from the most that it had in use.'
    has "$(trace-replay sweep log.swf --goal wait=0)" "That is the log's own machine."
}

@test "waits that differ are pointed out, and those that differ much make the advice doubtful" {
    make_log 8000
    said=$(trace-replay sweep log.swf --goal wait=1h)
    has "$said" 'The mean wait is 1.11 h in the log, and 30 min in the simulation.'
    has "$said" 'expect real waits to be longer'
    has "$said" 'a real machine may need more.'
    [[ $said != *doubtful* ]]
    for case in 40000:longer 100:shorter; do
        make_log "${case%:*}"
        has "$(trace-replay sim log.swf)" 'Advice from this simulation is doubtful'
        said=$(trace-replay sweep log.swf --goal wait=1h --html page.html -o out)
        has "$said" "expect real waits to be ${case#*:}"
        has "$(tail -n 1 <<<"$said")" 'This advice is doubtful'
        has "$(cat page.html)" '<strong>doubtful</strong>'
        same "$(jq .baseline.doubtful out | uniq)" true
    done
}

@test "an answer that pools several logs shows each, and is doubtful if one is" {
    make_log 40000
    mv log.swf slow.swf
    make_log 4000
    said=$(trace-replay sweep log.swf slow.swf --utilization 0.4,0.9 --goal wait=2h --html page.html)
    for form in "$said" "$(sed "s/&#39;/'/g" page.html)"; do
        has "$form" "log.swf: The log's own machine"
        has "$form" "slow.swf: The log's own machine"
        has "$form" 'This advice is doubtful'
    done
}

@test "seconds of recorded wait on an idle machine are no disagreement" {
    make_log 20 20
    sed -i 's/MaxProcs: 4/MaxProcs: 8/' log.swf
    has "$(trace-replay sim log.swf)" 'agree with the recorded'
}

@test "a log without waits cannot be checked, and another trace has no baseline" {
    make_log -1 -1
    has "$(trace-replay sweep log.swf --goal wait=0)" 'The log records no waits'
    same "$(trace-replay sim log.swf --json | each '.recorded, .baseline.nodes, .baseline.doubtful')" 'null 4 null'
    same "$(trace-replay sim --tasks 9 --duration 1 --rate 1 --json | each '.recorded, .baseline')" 'null null'
}

@test "--more-load adds that share of work to the same days, and keeps every job" {
    make_weeks
    trace-replay convert weeks >plain
    for share in 0.2 1 2.5; do
        trace-replay convert weeks --more-load $share >loaded
        grep -v '"job":"[^"]*+' loaded | cmp - plain
        jq -se --argjson share $share --slurpfile plain plain 'def work: map(.duration_s * (.cpus // 1)) | add;
            (work / ($plain | work) - 1 - $share | fabs) < 0.03 and (length / 3000 - 1 - $share | fabs) < 0.02 and
            (map(.submit_s) | . == sort and max == 1037 * 2999) and (map(.job) | unique | length) == length' loaded
    done
}

@test "a copy keeps its time of the week in another week, and has no recorded wait" {
    make_weeks
    trace-replay convert weeks --more-load 20% >loaded
    same "$(jq -sc 'map(select(.job | contains("+")) | (.submit_s - 1037 * (.job[1:-2] | tonumber)) as $moved |
        [$moved % 604800 == 0, $moved != 0, .recorded_wait_s]) | unique' loaded)" '[[true,true,null]]'
    trace-replay convert weeks --more-load 20% | cmp - loaded
    run -1 cmp loaded <(trace-replay convert weeks --more-load 20% --seed 2)
}

@test "each share of more load has its own answer, beside the log's own baseline" {
    make_weeks
    trace-replay sweep weeks --goal wait=10m --more-load 0,100% -o out >said
    grep '^more-load 100%: Use backfill.* with 100% more work\.' said
    same "$(grep -c "^The log's own machine has" said)" 1
    has "$(trace-replay report out --where more-load=1 --html -)" 'processors and 100% more work, 99% of jobs'
    same "$(trace-replay report out --html - | grep -c '^<p class="fact">more-load')" 2
    trace-replay report out --json | jq -e '.advice | .[0].best[0].settings.nodes < .[1].best[0].settings.nodes and
        .[0].baseline == .[1].baseline and .[0].recorded == .[1].recorded'
    trace-replay sweep weeks --nodes 9 --more-load 50% --seed 1,2 | jq -c 'del(.id)' >direct
    trace-replay sweep weeks --nodes 9 --more-load 50% --seed 1,2 --commands | sh | jq -c . | cmp - direct
}

@test "--more-load refuses what it cannot do" {
    make_log 0
    fails 2 'too few tasks to add 1% to their work' trace-replay sim log.swf --more-load 1%
    jq -nc 'range(101) | {submit_s: ., duration_s: (if . == 0 then 9900 else 1 end)}' >skewed
    fails 2 'would add 0.2% and not 20%' trace-replay sweep skewed --more-load 20%
    fails 2 'would add 99.6% and not 60%' trace-replay sim skewed --more-load 60%
    same "$(trace-replay convert skewed --more-load 100% | wc -l)" 202
    fails 2 "'20' is over 1000%" trace-replay sim log.swf --more-load 20
    fails 2 '--more-load' trace-replay sim log.swf --more-load -5%
    lines '{"job": "a", "submit_s": 0, "duration_s": 1}' '{"job": "b", "submit_s": 0, "duration_s": 1, "after": ["a"]}' >chain
    fails 2 'cannot copy tasks that wait for others' trace-replay sim chain --more-load 1
}

@test "nodes that are smaller than the log's are never called its own machine" {
    jq -nc '[8, 1], [1, 100] | {submit_s: 0, duration_s: 3600, requested_s: 3600, cpus: 8, nodes: 1,
        gpus: .[0], memory: (.[1] * 1073741824), recorded_wait_s: (if .[0] == 8 then 0 else 3600 end)}' >log
    for smaller in --gpus=4 --memory=64GiB; do
        said=$(trace-replay sweep log $smaller --goal wait=0)
        has "$said" 'own machine has 1 node of 8 slots and 8 GPUs,'
        has "$said" 'The simulated waits agree'
        has "$said" 'This leaves out 1 job'
        [[ $said != *"That is the log's own"* ]]
    done
    lines '; MaxProcs: 8' '; MaxNodes: 2' '1 0 0 60 8 -1 -1 8 60 -1 1 1 1 -1 -1 -1 -1 -1' >log.swf
    said=$(trace-replay sweep log.swf --slots 2 --goal wait=0)
    has "$said" 'own machine has 2 nodes of 4 slots,'
    has "$said" 'Use backfill on 4 nodes of 2 slots,'
    [[ $said != *"That is the log's own"* ]]
}
