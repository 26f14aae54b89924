#!/usr/bin/env bats
# A submitter on a login node whose firewall lets in only answers and the callback ports.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/hosts

# The switch and the executor are on $head. The firewall forgets a silent UDP flow after a second.
make_login_node() {
    make_cluster 10.0.0.1
    kill -KILL "$pid"
    login=$node
    export FALCON_SWITCH=10.0.0.1:7411
    on "$login" nft 'add table ip test; add chain ip test in { type filter hook input priority 0; policy drop; }
        add rule ip test in ct state established accept; add rule ip test in tcp dport 61000-61003 accept' ||
        skip 'this kernel cannot track connections'
    on "$login" sh -c 'cd /proc/sys/net/netfilter && echo 1 | tee nf_conntrack_udp_timeout*' >/dev/null
    background nsenter --target "$head" --net falcon-exec --slots 8
}

submit() {
    on "$login" timeout 60 falcon-submit "$@"
}

# hold NAME OPTION...: starts a job whose task waits for `go`.
hold() {
    background nsenter --target "$login" --net falcon-submit "${@:2}" --shell "$AWAIT touch $1; await go"
}

listening_ports() {
    on "$login" ss -Hltn | awk '{ sub(/.*:/, "", $4); print $4 }' | sort | xargs
}

@test "jobs that start at once share a range, and the one too many is told why" {
    make_login_node
    jobs=()
    for job in 1 2 3 4; do hold $job --callback-ports 61000-61003 && jobs+=("$pid"); done
    for job in 1 2 3 4; do eventually test -e $job; done
    same "$(listening_ports)" '61000 61001 61002 61003'
    fails 3 'callback ports 61000-61003: all are in use' submit --callback-ports 61000-61003 true
    touch go
    for job in "${jobs[@]}"; do finish "$job" && same "$status" 0; done
}

@test "a job takes over the port of one that was killed, and none of its tasks" {
    make_login_node
    background nsenter --target "$login" --net falcon-submit --callback-ports 61002 --array 1-50 \
        --shell 'echo {} >>began; exec sleep 100'
    eventually counter_reaches queued 1
    eventually test -s began
    kill -KILL "$pid"
    finish "$pid"
    eventually on "$login" sh -c 'ss -Htn state time-wait | grep -q :61002'
    for round in 1 2 3; do
        same "$(submit --callback-ports 61002 -k --array 1-20 echo $round 2>&1)" "$(seq -f "$round %g" 20)"
    done
    [ "$(wc -l <began)" -le 8 ]
}

@test "the option, the variable and config.json each outrank what follows, in libfalcon too" {
    make_login_node
    echo '{"callback_ports": "61003"}' >"$FALCON_DIR/config.json"
    FALCON_CALLBACK_PORTS=61001 hold option --callback-ports 61000
    eventually test -e option
    FALCON_CALLBACK_PORTS=61001 hold variable
    eventually test -e variable
    same "$(on "$login" timeout 60 "$BUILD/tests/cli/library_tasks" -- 'sh=echo through')" '0 [through]'
    hold file
    eventually test -e file
    same "$(listening_ports)" '61000 61001 61003'
}

@test "results come back after the firewall has forgotten the job's datagrams" {
    make_login_node
    submit --callback-ports 61000 --json --tasks - >results <<'END'
{"function": "sleep:2500ms"}
{"argv": ["sleep", "2.5"]}
END
    same "$(jq -r '.exit, .attempts' results | xargs)" '0 1 0 1'
}

@test "a bad range is refused with its source" {
    for range in 0 9-8 1-65536 1- -1 1-2-3 ports; do
        fails 2 "'$range' is not a range of ports" falcon-submit --callback-ports="$range" true
    done
    FALCON_CALLBACK_PORTS=9-8 fails 2 "FALCON_CALLBACK_PORTS: '9-8' is not a range" falcon-submit true
    mkdir -p "$FALCON_DIR"
    echo '{"callback_ports": [61000, 61099]}' >"$FALCON_DIR/config.json"
    fails 2 'config.json: "callback_ports" must be a string' falcon-submit --switch 127.0.0.1:1 true
    FALCON_CALLBACK_PORTS=9-8 falcon-submit --local true
}
