#!/usr/bin/env bats
# falcon-swctl, and how the other programs find and keep their switch.
# shellcheck disable=SC2016,SC2154 # text for the tasks' shells; variables set by common.bash
# shellcheck disable=SC2030,SC2031 # each test has a FALCON_DIR of its own

load ../support/common

@test "every task of a job passes through the P4 program's registers" {
    start_switch
    start_executor 1 --node one
    start_executor 1 --node two
    same "$(falcon-swctl status --json | jq -r .address)" "$address"
    has "$(falcon-swctl status)" "address      $address"
    falcon-submit --json --array 1-200 true >out
    same "$(jq -r .node out | sort -u | xargs) $(jq .seq out | sort -un | wc -l)" 'one two 200'
    eventually counter_is queued 0
    counter_reaches enqueued 200
    same "$(counter dispatched) $(counter rejected)" "$(counter enqueued) 0"
}

@test "stop ends the switch and frees its port, after which jobs run locally" {
    start_switch
    switch=$(switch_pid)
    falcon-swctl stop
    eventually is_gone "$switch"
    fails 3 'no switch runs' falcon-swctl stats
    fails 0 'no switch was running' falcon-swctl stop
    fails 3 'no switch is known' falcon-exec
    same "$(falcon-submit echo local)" local
    start_switch --listen "$address"
}

@test "a switch that has died is exit 3, never a local run" {
    start_switch
    kill -KILL "$(switch_pid)"
    fails 3 "the switch at $address (from falcon-swctl start) does not answer" falcon-submit touch ran
    [ ! -e ran ]
    fails 3 'does not answer' falcon-exec
    fails 3 'has died' falcon-swctl status
    same "$(falcon-submit --local echo asked)" asked
    fails 0 'had already died' falcon-swctl stop
    same "$(falcon-submit echo local)" local
}

@test "a switch in the foreground dies by the signal that stops it" {
    background falcon-swctl start --foreground --listen 127.0.0.1:0 >out
    eventually test -s out
    same "$(switch_pid)" "$pid"
    kill -TERM "$pid"
    finish "$pid"
    same "$status" 143
    fails 3 'no switch runs' falcon-swctl status
}

@test "a second switch, a port in use and a bad address are explained" {
    start_switch
    fails 3 'a switch already runs' falcon-swctl start --listen 127.0.0.1:0
    FALCON_DIR=other fails 3 'is in use; stop what uses it, or choose another' falcon-swctl start --listen "$address"
    FALCON_DIR=other fails 3 'no switch runs' falcon-swctl status
    for bad in 7411 :7411 127.0.0.1:70000 127.0.0.1: '[::1]:7411'; do
        fails 2 'is not HOST:PORT' falcon-swctl start --listen "$bad"
    done
    fails 2 'unknown command' falcon-swctl restart
    fails 2 'too few arguments' falcon-swctl load
    same "$(falcon-swctl status --json | jq -r .address)" "$address"
}

@test "a long state directory works" {
    FALCON_DIR=$PWD/$(printf 'x%.0s' {1..150})
    start_switch
    counter_is queued 0
}

@test "the option, the variable and config.json each outrank what follows" {
    start_switch
    start_executor 1
    echo '{"switch": "bad"}' >"$FALCON_DIR/config.json"
    fails 2 "config.json: 'bad' is not HOST:PORT" falcon-submit true
    FALCON_SWITCH=$address falcon-submit true
    FALCON_SWITCH=bad fails 2 "FALCON_SWITCH: 'bad'" falcon-submit true
    FALCON_SWITCH=bad falcon-submit --switch "localhost:${address#*:}" true
    printf '\357\273\277{"format": "falcon-config/1",\r\n"switch": "%s"}' "$address" >"$FALCON_DIR/config.json"
    falcon-submit true
    counter_reaches enqueued 3
}

@test "a faulty config.json is named, and never passed over" {
    mkdir "$FALCON_DIR"
    printf '{\n"switch": }' >"$FALCON_DIR/config.json"
    fails 2 'config.json:2: bad JSON' falcon-submit true
    echo '{"swich": "127.0.0.1:1"}' >"$FALCON_DIR/config.json"
    fails 2 'unknown key "swich"' falcon-submit true
    echo '{"format": "falcon-config/2"}' >"$FALCON_DIR/config.json"
    fails 2 'falcon-config/2' falcon-submit true
}

@test "set changes all or nothing, and a job passes through a queue of three" {
    start_switch
    falcon-swctl set policy=fifo queue-limit=3
    for bad in queue-limit=0 queue-limit=131073 queue-limit policy=random colour=red; do
        fails 2 "${bad%=*}" falcon-swctl set queue-limit=9 "$bad"
    done
    same "$(falcon-swctl status --json | jq .queue_limit)" 3
    background falcon-submit -k --array 1-50 echo >out
    job=$pid
    eventually counter_reaches rejected 29
    counter_is queued 3
    background falcon-exec
    finish "$job"
    seq 50 | cmp - out
}

@test "a spec that does not load is refused with its line, and the running program stays" {
    start_switch
    background falcon-submit echo kept >out
    job=$pid
    eventually counter_reaches queued 1
    line=$(grep -n -m1 'regwr task_job' "$ROOT/p4/falcon.spec" | cut -d: -f1)
    sed "${line}s/task_job/task_jab/" "$ROOT/p4/falcon.spec" >bad.spec
    fails 2 "falcon-swctl: bad.spec:$line: " falcon-swctl load bad.spec
    fails 2 'as p4c-dpdk writes them' falcon-swctl load "$ROOT/p4/falcon.p4"
    fails 2 'not the text of a compiled P4 program' falcon-swctl load <(seq -s ' ' 50)
    fails 2 'missing: cannot open' falcon-swctl load missing
    FALCON_DIR=other fails 2 "bad.spec:$line: " falcon-swctl start --listen 127.0.0.1:0 --program bad.spec
    counter_reaches queued 1
    background falcon-exec
    finish "$job"
    same "$(cat out)" kept
}

@test "what is loaded is what runs" {
    start_switch
    sed 's/^regarray enqueued .*/regarray enqueued size 1 initval 1000/' "$ROOT/p4/falcon.spec" | gzip >other.spec
    falcon-swctl set queue-limit=7
    falcon-swctl load other.spec
    counter_is enqueued 1000
    same "$(falcon-swctl status --json | jq -c '[.program, .queue_limit]')" '["other.spec",7]'
}

@test "the name of a program stays on its line, and cannot work the terminal" {
    start_switch
    name=$'a\e[2J\n<b>"\xff'
    cp "$ROOT/p4/falcon.spec" "$name"
    falcon-swctl load "$name"
    same "$(falcon-swctl status | grep ^program)" 'program      a?[2J?<b>"?'
    echo nonsense >"$name"
    fails 2 'falcon-swctl: a?[2J?<b>"?:1: ' falcon-swctl load "$name"
}

@test "an endless program, token or capture is refused in little memory" {
    # ASan cannot start under a cap on memory.
    grep -q __asan_init "$BUILD/bin/falcon-swctl" || ulimit -v 100000
    fails 2 'a NUL byte shows that this is not text' falcon-swctl load /dev/zero
    fails 2 'limit of 1048576 bytes' falcon-swctl load <(yes)
    fails 2 'limit of 1048576 bytes' falcon-swctl start --listen 127.0.0.1:0 --program <(yes | gzip)
    fails 2 'a NUL byte shows that this is not text' falcon-swctl start --listen 127.0.0.1:0 --token-file /dev/zero
    fails 2 'limit of 4096 bytes' falcon-swctl start --listen 127.0.0.1:0 --token-file <(yes)
    fails 2 'not a pcap' falcon-swctl decode /dev/zero
}

@test "a job carries on through a load and a restart, and no command runs twice" {
    start_switch
    start_executor 2
    background falcon-submit -k --array 1-150 --shell 'sleep 0.02; echo {} | tee -a log' >out
    eventually counter_reaches dispatched 10
    falcon-swctl load "$ROOT/p4/falcon.spec"
    eventually counter_reaches dispatched 10
    falcon-swctl stop
    start_switch --listen "$address"
    finish "$pid"
    same "$status" 0
    seq 150 | cmp - out
    sort -n log | cmp - out
}

@test "the slots of a killed executor are forgotten, and cost no task" {
    start_switch
    start_executor 500
    kill -KILL "$pid"
    background falcon-exec --slots 1
    same "$(falcon-submit -k --array 1-20 echo)" "$(seq 20)"
    eventually counter_is waiting_slots 1
}

@test "a submitter with no executor says so" {
    start_switch
    background falcon-submit true 2>err
    eventually grep -q 'waiting for a slot' err
}

status_has() {
    [ "$(falcon-swctl status --json | jq -c "$1")" = "$2" ]
}

@test "status lists the executors and their slots, until they leave" {
    start_switch
    start_executor 3 --node n10
    start_executor 1 --node n9
    leaving=$pid
    status_has '[.slots, .busy_slots, .executors[].node]' '[4,0,"n9","n10"]'
    background falcon-submit --array 1-4 --shell "$AWAIT await go #"
    eventually status_has '[.executors[].busy_slots]' '[1,3]'
    kill "$leaving"
    eventually status_has '[.executors[].draining]' '[true,false]'
    falcon-swctl status | grep -E '^n9 +127.0.0.1:[0-9]+ +1 +1 +1/1 .* [0-9] s ago  draining$'
    touch go
    finish "$leaving"
    status_has '[.slots, .executors[].node]' '[3,"n10"]'
    same "$(counter malformed)" 0
}

@test "stats can be watched, and scraped" {
    start_switch
    start_executor 2
    falcon-submit --array 1-5 true
    falcon-swctl stats --prometheus >metrics
    same "$(grep -B1 -E '^falcon_(enqueued_total|slots) ' metrics | grep -v ^--)" \
        "$(lines '# TYPE falcon_enqueued_total counter' "falcon_enqueued_total $(counter enqueued)" '# TYPE falcon_slots gauge' 'falcon_slots 2')"
    falcon-swctl stats --watch | head -n2 >rows
    same "$(awk '{ print $1, NF }' rows | xargs)" 'enqueued/s 15 0 15'
    same "$(falcon-swctl stats --watch --json | head -n1 | jq .enqueued)" "$(counter enqueued)"
}
