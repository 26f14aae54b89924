#!/usr/bin/env bats
# The Tofino profiles, compiled for DPDK: real jobs, the refusal of what a profile lacks, and the
# settings for a chip.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common

start_profile() {
    start_switch --program "$ROOT/p4/$1.spec"
}

abilities() {
    falcon-swctl status --json | jq -c '[.features, .queue_size, .parked_size, .queue_limit]'
}

# refused WHO FEATURES COMMAND...
refused() {
    fails 3 "$1 uses $2, which the switch at $address lacks" "${@:3}"
}

# Two jobs overfill a queue of two, and then the executor that holds their tasks dies.
run_real_jobs() {
    start_profile "$1"
    falcon-swctl set queue-limit=2 policy=locality node-limit=5000 rack-limit=9000
    jobs=()
    for job in a b; do
        background falcon-submit -k --array 1-40 --shell "$AWAIT"' touch started; await go; echo {}' >$job
        jobs+=("$pid")
    done
    eventually counter_reaches rejected 1
    background falcon-exec --slots 2
    eventually test -e started
    kill -KILL "$pid"
    touch go
    start_executor 2 --node left --rack 1
    start_executor 2 --node right --rack 2
    for job in "${jobs[@]}"; do
        finish "$job"
        same "$status" 0
    done
    same "$(cat a b)" "$(seq 40 && seq 40)"
    for node in left right; do
        same "$(falcon-submit -j1 --json --prefer $node --count 5 true | jq -r .node | uniq)" $node
    done
    falcon-swctl set node-limit=3 rack-limit=9
    same "$(falcon-submit --prefer gone echo far)" far
    counter_reaches placed_node 10
    counter_reaches placed_remote 1
    same "$(counter malformed)" 0
}

@test "jobs run on tofino1 with a full queue, a lost executor and locality" {
    run_real_jobs tofino1
}

@test "jobs run on tofino2 with a full queue, a lost executor and locality" {
    run_real_jobs tofino2
}

@test "tofino2 keeps to priorities and tags" {
    start_profile tofino2
    jobs=()
    for priority in 1 0 3; do
        background falcon-submit --priority "$priority" --shell "echo $priority >>order"
        jobs+=("$pid")
    done
    eventually counter_reaches queued 3
    start_executor 1 --node plain
    for job in "${jobs[@]}"; do finish "$job"; done
    same "$(xargs <order)" '3 1 0'
    start_executor 1 --node tagged --provide gpu
    same "$(falcon-submit --json --require gpu --count 9 true | jq -r .node | uniq)" tagged
}

@test "status shows what each program can do, and a limit beyond its queue is refused" {
    start_switch
    same "$(abilities)" '[["priorities","tags","functions","workers","resources"],131072,65536,131072]'
    falcon-swctl load "$ROOT/p4/tofino2.spec"
    same "$(abilities)" '[["priorities","tags"],16384,8192,16384]'
    falcon-swctl status | grep -Ex 'features +priorities tags'
    fails 2 'from 1 to 16384' falcon-swctl set queue-limit=16385
    falcon-swctl load "$ROOT/p4/tofino1.spec"
    same "$(abilities)" '[[],65536,8192,65536]'
    falcon-swctl status | grep -Ex 'features +none'
}

@test "a job that needs more is refused by name, before anything runs or its log is emptied" {
    start_profile tofino1
    start_executor 2 --provide gpu
    falcon-submit --joblog log true
    cp log before
    refused 'the job' priorities falcon-submit --joblog log --priority 1 touch ran
    refused 'the job' tags falcon-submit --require gpu touch ran
    refused 'the job' functions falcon-submit --function noop
    refused 'the job' workers falcon-submit --worker cat ::: a
    refused 'the job' 'priorities, tags and resources' falcon-submit --priority 1 --require gpu --cpus 1 touch ran
    refused 'the job' resources falcon-submit --detach --memory 1M touch ran
    same "$(printed)" ''
    { yes '{"shell": "touch ran"}' | head -n 999 && echo '{"shell": "true", "gpus": 1}'; } >tasks
    refused 'task 1000' resources falcon-submit --tasks tasks
    lines '{"shell": "touch ran", "id": 1}' '{"function": "noop", "after": 1}' >graph
    refused 'task 2' functions falcon-submit --tasks - <graph
    cmp log before
    [ ! -e ran ]
    same "$(counter enqueued)" 1
    lines '{"shell": "echo 1", "priority": 0, "require": []}' '{"shell": "echo 2"}' >plain
    same "$(falcon-submit -k --tasks plain | xargs)" '1 2'
    falcon-swctl load "$ROOT/p4/tofino2.spec"
    refused 'the job' functions falcon-submit --priority 1 --function noop
    refused 'the job' resources falcon-submit --require gpu --cpus 1 true
}

@test "at such a task in a pipe, the earlier ones end and no later one starts" {
    start_profile tofino2
    start_executor 2
    for late in '"function": "noop"/functions' '"shell": "echo sized", "cpus": 1/resources'; do
        for earlier in 0 30; do
            refused "task $((earlier + 1))" "${late#*/}" falcon-submit -k --tasks <(
                seq -f '{"shell": "echo %g"}' $earlier
                echo "{${late%/*}}"
                yes '{"shell": "touch later"}'
            )
            same "$(printed)" "$(seq $earlier)"
        done
    done
    [ ! -e later ]
}

@test "libfalcon and a live replay are refused too, and libfalcon's commands run" {
    start_profile tofino2
    start_executor 1
    fails 1 'task 2 uses functions, which' "$BUILD/tests/cli/library_tasks" -- 'sh=echo plain' noop:0
    same "$(printed)" '0 [plain]'
    fails 1 'task 1 uses workers, which' "$BUILD/tests/cli/library_tasks" worker=cat -- input=a
    trace-replay gen --tasks 5 --duration 1ms --rate 1000 -o trace.jsonl
    fails 3 'uses functions, which' trace-replay live trace.jsonl
}

@test "a caller of libfalcon keeps its room while the switch's features are not yet known" {
    start_switch
    same "$("$BUILD/tests/cli/library_tasks" -- room add room)" "$(lines 'room for 2' 'room for 1')"
}

@test "under a smaller program a plain job goes on, and another ends its running tasks and can resume" {
    start_switch
    start_executor 2
    demanding=(falcon-submit --priority 1 --cpus 1 -j1 --joblog log --resume --array 1-4 --shell "$AWAIT"' touch started{}; await go; echo {}')
    background "${demanding[@]}" >out 2>err
    first=$pid
    eventually test -e started1
    background falcon-submit -k --array 1-20 --shell "$AWAIT"' touch plain; await go; echo {}' >all
    eventually test -e plain
    falcon-swctl load "$ROOT/p4/tofino1.spec"
    touch go
    finish "$pid"
    same "$status $(cat all)" "0 $(seq 20)"
    finish "$first"
    same "$status $(cat out)" '3 1'
    has "$(cat err)" 'task 2 uses priorities and resources'
    falcon-swctl load "$ROOT/p4/falcon.spec"
    same "$("${demanding[@]}" | xargs)" '2 3 4'
}

@test "a stream of calls ends with a refusal when the switch loses functions" {
    start_switch
    start_executor 2
    background falcon-submit --function spin:1ms --count 1000000 2>err
    eventually counter_reaches completed 50
    falcon-swctl load "$ROOT/p4/tofino2.spec"
    finish "$pid"
    same "$status" 3
    has "$(cat err)" 'uses functions'
}

settings() {
    falcon-swctl tofino --listen 10.0.0.1:7411 --mac 02:00:00:00:00:01 --cpu-port 192 "$@"
}

HOSTS=('10.0.0.2,02:00:00:00:00:02,128' '10.0.0.3,02:00:00:00:00:03,136' '10.1.0.0/16,02:00:00:00:00:03,136')

@test "a chip's settings have the token, the limits, and a mirror session for each host's port" {
    echo 0123456789abcdef >token
    touch out && chmod 644 out
    settings --profile tofino2 --token-file token --set policy=locality -o out "${HOSTS[@]}"
    same "$(stat -c %a out)" 600
    [ ! -e "$FALCON_DIR/key" ]
    written() { jq -c "[.writes[] | select(.table | test(\"$1\")) | $2]" out; }
    same "$(jq -c '[.format, .flood.ports, (.mirror_sessions | map([.session, .port]))]' out)" \
        '["falcon-tofino/1",[192,128,136],[[1,128],[2,136]]]'
    same "$(written token '.data | .["token.high", "token.low"]')" "[$((0x01234567)),$((0x89abcdef))]"
    same "$(written '_limit|scheduler' '.key.f1 // .data[]')" "[16384,3,9,$((0x0a000001)),7411]"
    # Nothing reaches the scheduler while its token is still 0.
    same "$(jq -r '.writes[-3:][].table | split(".")[-1]' out | xargs)" 'token scheduler_addr scheduler_port'
    same "$(written hosts '[.key.addr.prefix_length, .data.session]')" '[[32,1],[32,2],[16,2]]'
    same "$(written forward '.data[]')" '[1,192,128,136]'
    first=$(written epoch .data)
    settings --profile tofino1 "${HOSTS[0]}" >out
    same "$(printf %08x%08x "$(written token '.data[]' | jq '.[1]')" "$(written token '.data[]' | jq '.[0]')")" "$(falcon-swctl token)"
    same "$(written _limit '.data[]')" '[65536,0,0]'
    [ "$(written epoch .data)" != "$first" ]
}

@test "the settings have the names of the compiler's description, and fill each of its tables" {
    for profile in tofino1 tofino2; do
        settings --profile $profile "${HOSTS[@]}" >out
        check() { jq -c --slurpfile made "$ROOT/p4/$profile.json" '$made[0].control_plane as $tables | '"$1" out; }
        same "$(check '.writes | map($tables[.table] as $table | select($table == null or
            (.key and (.key | keys) != ($table.key | sort)) or
            (.data | keys) != (if .action then $table.actions[.action] else $table.data end | sort)))')" '[]'
        same "$(check '($tables | with_entries(select(.value.type | test("Match|ValueSet"))) | keys) - [.writes[].table]')" '[]'
        same "$(check '[$tables["pipe.FalconIngress.forward", "pipe.FalconEgress.hosts"].size]')" '[4096,4096]'
        same "$(check '[.writes[].data["queue_limit.f1"] // empty]')" \
            "$(check '[$tables["pipe.task_job"].size / $tables["pipe.add_ptr"].size]')"
        grep -q "RECIRCULATION_PORT = $(jq .recirculation_port out);" "$ROOT/p4/tofino/pipeline.p4"
    done
}

@test "settings that a chip could not use are refused" {
    bad() { fails 2 "$1" settings --profile tofino2 "${@:2}" && same "$(printed)" ''; }
    fails 2 'needs --profile' settings "${HOSTS[0]}"
    bad 'ADDRESS,MAC,PORT' 10.0.0.2,128
    bad 'expected a MAC' 10.0.0.2,02:00:00:00:00:02:03,128
    bad 'MAC of one interface' 10.0.0.2,ff:ff:ff:ff:ff:ff,128
    bad 'recirculation port' 10.0.0.2,02:00:00:00:00:02,6
    bad 'from 0 to 511' 10.0.0.2,02:00:00:00:00:02,512
    bad 'beyond its prefix' 10.0.0.2/24,02:00:00:00:00:02,128
    bad 'given twice' "${HOSTS[0]}" "${HOSTS[0]}"
    bad 'also on port 128' "${HOSTS[0]}" 10.0.0.3,02:00:00:00:00:02,136
    bad "scheduler's address" 10.0.0.1,02:00:00:00:00:02,128
    bad 'that hosts will use' --listen 0.0.0.0:7411 "${HOSTS[0]}"
    bad 'from 1 to 16384' --set queue-limit=16385 "${HOSTS[0]}"
    mapfile -t many < <(awk 'BEGIN { for (i = 0; i < 256; i++) printf "10.0.1.%d,02:00:00:00:01:%02x,%d\n", i, i, 200 + i }')
    bad 'tofino2 has 255' "${many[@]}"
}

# row NAME: the last two cells of that row in falcon-tofino(7).
row() {
    awk -F ' *[|] *' -v name="$1" '$2 == name { gsub(",", ""); print $(NF - 2), $(NF - 1) }' "$ROOT/man/falcon-tofino.7.md"
}

@test "the manual has the compiler's figures" {
    for figure in stages/stages tables/tables 'stateful_alus/stateful ALUs' 'sram_blocks_of_16_kib/SRAM blocks of 16 KiB'; do
        same "$(row "${figure#*/}")" "$(jq -r ".${figure%/*}"' | "\(.used) of \(.available)"' "$ROOT"/p4/tofino[12].json | xargs)"
    done
}

# A recirculating packet has these headers, after three bytes for egress. Ethernet adds 24.
bytes_to_a_pass() {
    awk -v types="^($2)_t\$" '$1 == "struct" { counts = $2 ~ types }
        counts && /bit</ { gsub(/[^0-9]/, "", $1); bits += $1 } END { print 3 + bits / 8 + 24 }' "$ROOT/p4/$1.spec"
}

@test "the manual's estimate follows from the programs' headers" {
    bytes="$(bytes_to_a_pass tofino1 'recirc|falcon|ack|task') $(bytes_to_a_pass tofino2 'recirc|falcon|ack|task|detail')"
    same "$(row 'bytes to a pass')" "$bytes"
    for n in 32 5; do
        same "$(row "million tasks a second, in lists of $n")" "$(awk -v n=$n '
            function ceiling(rate, b) { return sprintf("%.0f", rate * 1000 / 8 / ((3 + 2 / n) * b + 16 * (n + 1))) }
            { print ceiling($1, $3), ceiling($2, $4) }' <<<"$(row "the recirculation port's rate, in Gbit/s") $bytes")"
    done
}
