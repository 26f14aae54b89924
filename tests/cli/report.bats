#!/usr/bin/env bats
# trace-replay report: tables, answers, pages and charts, from results made up for the purpose.

load ../support/common

STORED=$ROOT/tests/cli/stored/results-1.jsonl

# result SCHEDULER NODES P99-SLOWDOWN [FILTER]
result() {
    jq -nc --arg scheduler "$1" --argjson nodes "$2" --argjson tail "$3" '{format: "trace-result/1",
        trace: "t", $scheduler, settings: {}, seed: 1, $nodes, slots: 4, tasks: 9, overloaded: false,
        wait_s: {p50: 0, p99: (60 * $tail)}, slowdown: {p50: 1, p99: $tail}} | '"${4:-.}"
}

two_ladders() {
    result falcon 2 1.5 '.overloaded = true'
    result falcon 4 3
    result falcon 8 1.2
    result sparrow 4 9
    result sparrow 8 5
    result sparrow 16 1.1
}

# The texts of the SVG on stdin, which must be well formed.
texts() {
    xmllint --xpath '//*[local-name() = "text" or local-name() = "title"]/text()' -
}

@test "the table has the settings that vary, defaults among them, and marks overload" {
    {
        result falcon 2 3 '.settings = {racks: 2} | .overloaded = true'
        result falcon 2 1.5 '.settings = {racks: 2, net_delay_s: 0.00025, probes: 5}'
    } >results
    same "$(trace-replay report results | head -n 3 | tr -s ' ')" "$(lines \
        'net-delay probes tasks/s busy wait p50 wait p99 slowdown p50 slowdown p99' \
        ' 0 2 - - 0 3 min 1 3 overloaded' \
        ' 250 us 5 - - 0 1.5 min 1 1.5')"
}

@test "the answer is the smallest cluster that meets the goal without overload" {
    two_ladders >results
    [[ $(trace-replay report results) == *'Use falcon on 8 nodes of 4 slots'*'it is 1.2. On 4 nodes it is 3.' ]]
    same "$(trace-replay report results --goal wait=5m --json | jq -c '.advice[0].best | map([.settings[], .met])')" \
        '[["falcon",4,true],["sparrow",8,true]]'
    fails 1 'the goal is not met' trace-replay report results --goal slowdown=1.05
    has "$(printed)" 'The nearest is sparrow on 16 nodes of 4 slots, with 1.1.'
    fails 2 'is not a goal' trace-replay report results --goal speed=2
}

@test "sizes are compared in slots, and for each trace apart" {
    {
        result falcon 2 1 '.slots = 16'
        result falcon 6 1
        result falcon 6 7 '.trace = "u"'
        result falcon 9 1 '.trace = "u"'
    } | trace-replay report - >table
    has "$(cat table)" 't: Use falcon, slots 4 on 6 nodes'
    has "$(cat table)" 'u: Use falcon, slots 4 on 9 nodes'
}

@test "over loads, the answer is the highest" {
    for pair in 0.5:1.1 0.7:1.9 0.9:8; do result falcon 2 "${pair#*:}" ".settings.load = ${pair%:*}"; done >results
    has "$(trace-replay report results)" 'Use falcon at load 70%'
}

@test "tracemed and tracetail are quartiles over traces, whatever size each needed" {
    for n in 1 2 3 4; do
        result falcon "$n" $((n * n * 10)) ".trace = \"t$n\" | .slowdown.p50 = $n | .settings.utilization = 0.8"
    done >results
    same "$(trace-replay report results --json | jq -c '.over_traces[] | [.traces, .tracemed[], .tracetail[]]')" \
        '[4,1.75,2.5,3.25,32.5,65,107.5]'
    has "$(trace-replay report results | tr -s ' ')" 'falcon 4 2.5 1.75 to 3.25 65 32.5 to 108'
}

@test "results come from files, stdin and gzip alike" {
    two_ladders >all
    head -n 2 all | gzip >first
    { printf '\xef\xbb\xbf' && sed -n '3,4s/$/\r\n/p' all; } >second
    same "$(tail -n 2 all | trace-replay report first second -)" "$(trace-replay report <all)"
}

@test "a bad line is named, and nothing is written" {
    echo old >page.html
    refused() {
        { result falcon 1 1 && cat; } >results
        fails 2 "results:2: $1" trace-replay report results --html page.html
    }
    echo '{"format":' | refused 'bad JSON'
    result falcon 1 1 '.format = "trace-result/2"' | refused 'the format is trace-result/2'
    result falcon 1 1 '.slowdown.p99 = "1"' | refused "\`slowdown.p99\` must be a number"
    echo '{"job":"1","submit_s":0,"duration_s":1}' | refused "\`format\` must be"
    fails 2 'there are no results' trace-replay report /dev/null
    same "$(cat page.html)" old
    fails 2 'is an input' trace-replay report results -o results
}

@test "--where keeps some runs" {
    { two_ladders && result falcon 8 1 '.settings.net_delay_s = 0.001'; } >results
    count() { trace-replay report results --json "$@" | jq '.runs | length'; }
    same "$(count --where nodes=4,8 --where scheduler=falcon)" 3
    same "$(count --where net-delay=1ms)" 1
    same "$(count --where net-delay=0)" 6
    fails 2 "no setting 'node', only trace, scheduler" trace-replay report results --where node=4
    fails 2 'no run has those settings' trace-replay report results --where nodes=5
}

@test "a chart has the series, panels and medians that were asked for" {
    { two_ladders && two_ladders | jq -c '.seed = 2 | .slowdown.p99 += 2'; } >results
    drawn=$(trace-replay report results --svg - --x nodes --y slowdown.p99=tail --y wait.p99 | texts)
    has "$drawn" 'falcon at 4: 4'
    has "$drawn" 'sparrow at 8: 5 min'
    has "$drawn" 'A hollow marker'
    same "$(trace-replay report results --svg - --x nodes --y slowdown.p99=tail --panel seed | texts | grep -cx tail)" 2
    has "$(trace-replay report results --svg - --y 'slowdown.*' --by scheduler | texts)" 'sparrow at p99: 6'
    fails 2 "no result has a number 'wait.p98'" trace-replay report results --svg chart --x nodes --y wait.p98
    fails 2 "no result has a distribution 'wait'" trace-replay report results --svg chart --cdf wait
    fails 2 'needs either --x, or a *' trace-replay report results --svg chart --y wait.p99
    fails 2 'needs --svg' trace-replay report results --x nodes
    [ ! -e chart ]
}

@test "results of the first format still give their answer, and a page with every chart" {
    has "$(trace-replay report "$STORED" --html page.html)" \
        'Use falcon on 2 nodes of 4 slots, the smallest cluster in the grid that keeps wait p99 within 100 ms'
    for title in 'As the cluster grows' 'How the tasks fare' 'step by step' 'mean storage delay' 'Where tasks ran'; do
        grep -q "$title" page.html
    done
    sed -n '/^<svg/,/^<\/svg/p' page.html | { echo '<all>' && cat && echo '</all>'; } | xmllint --noout -
    run -1 grep -E '<script|src=|href="[^d]|url\(' page.html
}

@test "a page leaves out what the results cannot show" {
    trace-replay sim --tasks 100 --duration exp:1ms --load 0.9 --nodes 1 --json |
        trace-replay report - --html - >page.html
    grep -q 'How the tasks fare' page.html
    run -1 grep -E 'cluster grows|step by step|mean storage|Where tasks ran|Tracemed' page.html
}

@test "names stay text" {
    jq -c '.scheduler += "<script>&\"\t\u001b" | .trace = "</title><b>" | .settings["<i>"] = .nodes' "$STORED" >results
    trace-replay report results --html page.html >table
    run -1 grep -E '<script|<b>|<i>' page.html
    run -1 grep -P '[\t\e]' table
    has "$(trace-replay report results --svg - --cdf wait | texts)" 'falcon&lt;script&gt;&amp;"??'
}

@test "a difference too small to print does not choose the scheduler" {
    has "$({ result falcon 4 1.500001 && result sparrow 4 1.5; } | trace-replay report -)" 'Use falcon'
    has "$({ result falcon 4 1.51 && result sparrow 4 1.5; } | trace-replay report -)" 'Use sparrow'
}

@test "a setting that is a list stays text" {
    { result falcon 2 1 '.settings.tags = ["<b>\u007f"]' && result falcon 2 1; } >results
    has "$(trace-replay report results --html page)" '["<b>?"]'
    has "$(<page)" '&#60;b&#62;?'
}

@test "a page over slots does not call them nodes" {
    { result falcon 2 3 '.slots = 1' && result falcon 2 1 '.slots = 8'; } >results
    has "$(trace-replay report results --html -)" 'No task waits, on 8 slots.'
}

@test "a size that the results do not tell is left unsaid" {
    { result falcon 2 3 'del(.slots)' && result falcon 4 1 'del(.slots)'; } >results
    has "$(trace-replay report results)" 'Use falcon on 4 nodes, the smallest'
    result falcon null 1 '.settings.utilization = 0.5' >results
    same "$(trace-replay report results | awk 'NR == 2 { print $1, $2 }')" 'falcon -'
}
