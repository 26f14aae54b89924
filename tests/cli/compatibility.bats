#!/usr/bin/env bats
# What falcon-compatibility(7) promises. The files in stored/ are never rewritten: a new version of
# a format gets a new one. Those that are not read here are read among their commands' tests.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/sim

STORED=$ROOT/tests/cli/stored

install_key() {
    mkdir -m 700 "$FALCON_DIR"
    install -m 600 "$STORED/key" "$FALCON_DIR"
}

@test "the compatibility page names just the formats that the source does" {
    name='(a2a|falcon|ocs|trace)-[a-z-]+/'
    page=$ROOT/man/falcon-compatibility.7.md
    same "$(grep -Eoh "\`$name" "$page" | cut -c2- | sort -u)" "$(grep -rEoh "\"$name" "$ROOT"/{bin,lib} | cut -c2- | sort -u)"
    grep -Eo "${name}[0-9]+" "$page" >listed
    same "$(grep -rEoh "\"${name}[0-9]+" "$ROOT"/{bin,lib} | cut -c2- | grep -vxFf listed)" ''
}

@test "the compatibility page names just the functions that the library exports" {
    same "$(grep -Eo 'falcon_[a-z_]+\(' "$ROOT/man/falcon-compatibility.7.md" | tr -d '(' | sort)" \
        "$(nm -D --defined-only -j "$BUILD/lib/libfalcon.so.1" | grep ^falcon_ | sort)"
}

@test "a stored topology is still read whole" {
    same "$(a2a-plan topo "$STORED/topology-1.json" | jq -S .)" "$(jq -S . "$STORED/topology-1.json")"
    same "$(a2a-plan bound "$STORED/topology-1.json" --json | jq -c '[.hosts, .lower_bound]')" '[13,24]'
}

@test "a stored demand and stored flows are still read whole" {
    same "$(ocs-sched demand "$STORED/demand-1.json" | jq -S .)" "$(jq -S . "$STORED/demand-1.json")"
    for form in jsonl csv; do
        same "$(ocs-sched demand "$STORED/flows-1.$form" --as flows | jq -S .)" "$(jq -S . "$STORED/flows-1.jsonl")"
    done
}

@test "a stored result of a circuit simulation still feeds the model" {
    same "$(ocs-sched model --sim "$STORED/sim-1.json" --json | jq .efficiency)" 0.987654321
}

@test "a stored key still gives its token, and stored settings still lead to the switch" {
    install_key
    same "$(falcon-swctl token)" e050e93516bbe2ba
    start_switch
    start_executor 1 --node served
    record=$(cd "$FALCON_DIR" && echo hosts/*/switch.json)
    for pair in config-1.json:config.json "switch-1.json:$record"; do
        client=$PWD/${pair%:*}
        FALCON_DIR=$client install_key
        mkdir -p "$client/${record%/*}"
        sed "s/head:7411/$address/" "$STORED/${pair%:*}" >"$client/${pair#*:}"
        same "$(FALCON_DIR=$client falcon-submit --json true | jq -r .node)" served
    done
}

@test "a job still finds its own part of a shared log by a stored start" {
    cp "$STORED/joblog" log
    job=$(falcon-submit --detach --joblog +log --shell 'echo out; exit {}' ::: 0 3)
    run -1 falcon-submit --wait "$job"
    # As if a power cut had cost its two lines, which are like the two before them.
    cp "$STORED/joblog" log
    cp "$STORED/log-start-1.json" "$FALCON_DIR/jobs/$job/log-start.json"
    rm "$FALCON_DIR/jobs/$job/end.json"
    falcon-submit --continue "$job"
    run -1 falcon-submit --wait "$job"
    same "$(wc -l <log)" 5
}

@test "the clients in a stored capture are still understood, and get the same replies" {
    install_key
    same "$(falcon-swctl decode "$STORED/capture-1.pcap" | jq -r .op | xargs)" \
        'announce request parked submit assign ack complete assign complete parked submit assign ack complete parked leave announce'
    replies() {
        falcon-swctl decode "$1" | jq -c 'select(.from == "127.0.0.1:48438") | del(.number, .time_ns)'
    }
    falcon-swctl replay "$STORED/capture-1.pcap" again.pcap
    same "$(replies again.pcap | wc -l)" 8
    same "$(replies again.pcap)" "$(replies "$STORED/capture-1.pcap")"
}

@test "a stored capture of calls still shows their arguments and results" {
    falcon-swctl decode "$STORED/capture-1-calls.pcap" >lines
    same "$(jq -r 'select(.op == "submit").tasks[].argument' lines | xargs)" '0-10 0-100'
    same "$(jq -c 'select(.op == "completed").results[] | [.serial, .node, .exit, .result]' lines)" '[2,"old",0,"25\n"]'
}

@test "a client and a switch of version 1 are each refused by name" {
    install_key
    start_switch
    # An empty list, with the stored key's token.
    { printf 'Fa\1\1\0\0\0\0\xe0\x50\xe9\x35\x16\xbb\xe2\xba' && head -c 24 /dev/zero; } >probe
    same "$(socat -T 0.3 - "UDP:$address" <probe | wc -c)" 0
    same "$(falcon-swctl status --json | jq -c '[.refused[].protocol, .executors]')" '[1,[]]'
    has "$(falcon-swctl status)" 'it speaks version 1 of the protocol'
    falcon-swctl stop
    echo 'head -c 40 | cmp -s - probe && cat probe' >answer
    background socat "UDP-RECVFROM:${address#*:},bind=127.0.0.1,fork" EXEC:'sh answer' 2>/dev/null
    fails 3 'speaks version 1 of the protocol, not 2' falcon-submit --switch "$address" touch ran
    fails 3 'speaks version 1 of the protocol, not 2' falcon-exec --switch "$address"
}

@test "stored usage is still read whole" {
    # chance JOB USER NODE-MEMORY: the highest of an overload, with tasks of 2 cpus and 3 GB.
    chance() {
        jq -nc --arg job "$1" --arg user "$2" 'range(40) | {$job, $user, submit_s: 0, duration_s: 1, cpus: 2, memory: 3e9}' >t
        echo "{\"racks\": [{\"nodes\": [{\"slots\": 8, \"memory_bytes\": $3}]}]}" >c
        sim .overbook.highest_chance t --cluster c --scheduler overbook --usage "$STORED/usage-1.json" --tolerance 5%
    }
    near "$(chance index bo 1e12)" 0.038092 0.001 # 3 or more of 8 take 2 cpus
    near "$(chance index bo 6e9)" 0.049447 0.001  # with 5 tasks, 1 or more take 3 GB, or 4 take 2 cpus
    near "$(chance other bo 1e12)" 0.035625 0.001
    near "$(chance other bo 6e9)" 0.00725 0.001 # 2 or more of 3 take all their memory
    same "$(chance other ann 1e12)" 0
}

@test "stored utilities are still read whole" {
    trace-replay gen --tasks 300 --job-size 100 --users 3 --duration 1h --rate 1 | jq -c '.submit_s = 0' >t
    shares() {
        trace-replay sim t --scheduler muse --nodes "$1" --utilities "$STORED/utilities-1.json" --task-log log >/dev/null
        jq -sc 'map(select(.start_s == 0)) | group_by(.job) | map(length)' log
    }
    same "$(shares 5) $(shares 13) $(shares 18)" '[16,4] [20,32] [32,32,8]'
}

@test "a stored name opens though it was garbled into a C1 control, which no table shows" {
    a2a-plan topo --sft 2,2,3 | sed 's/"leaf0"/"leaf\\u009b"/g' >topology
    same "$(a2a-plan topo topology | jq -r '.switches[0].name')" $'leaf\xc2\x9b'
    has "$(a2a-plan whatif topology)" 'leaf??'
}
