#!/usr/bin/env bats
# examples/ssh-executors.sh, against a real sshd for each host.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/sshd

STATE=.local/state/falcon

start_executors() {
    "$ROOT/examples/ssh-executors.sh" "$@" 3>&-
}

nodes() {
    falcon-swctl status --json | jq -r '.executors[].node' | sort | xargs
}

none_is_left() {
    [ -z "$(remote_executors)" ]
}

@test "each host gets one executor, with no key, another key, a damaged key or a shared home" {
    start_switch
    FALCON_DIR=$PWD/hosts/other/$STATE falcon-submit true
    cp "hosts/other/$STATE/key" other.key
    install -D -m 644 /dev/null "hosts/damaged/$STATE/key"
    mkdir hosts/bare && ln -s bare hosts/twin
    for host in bare twin other damaged; do start_sshd $host; done

    same "$(start_executors "$address" bare twin other damaged bare 2>&1; echo $?)" 0
    same "$(nodes)" 'bare damaged other twin'
    slots=$(falcon-swctl status --json | jq .slots)
    # No task ends until every slot has one.
    falcon-submit --json --array "1-$slots" --shell \
        "$AWAIT touch {}.began; for n in \$(seq $slots); do await \$n.began; done" >results
    same "$(jq -r .node results | sort -u | xargs)" 'bare damaged other twin'
    cmp "$FALCON_DIR/key" "hosts/bare/$STATE/key"
    cmp other.key "hosts/other/$STATE/key"
    same "$(grep -rlFf "$FALCON_DIR/key" hosts | xargs stat -c %a | sort -u)" 600

    before=$(remote_executors | sort)
    start_executors "$address" bare other
    same "$(remote_executors | sort) $(nodes)" "$before bare damaged other twin"
}

@test "each host without an executor is named, with the cause, and the others still get one" {
    start_switch
    REMOTE_PATH=$PWD/few start_sshd lacking
    mkdir few
    for program in sh mkdir mv uname sha256sum cut flock setsid sleep cat; do ln -s "$(command -v $program)" few; done
    start_sshd down
    kill "$pid" && finish "$pid"
    start_sshd forced 'ForceCommand true'
    start_sshd homeless
    touch hosts/homeless/.local
    start_sshd sound

    run -1 start_executors "$address" lacking down forced homeless sound
    grep '^lacking has no executor: .*not found' <<<"$output"
    grep '^down has no executor: .*Connection refused' <<<"$output"
    grep '^forced has no executor: the script did not run' <<<"$output"
    grep '^homeless has no executor: .*Not a directory' <<<"$output"
    same "$(grep -c 'has no executor' <<<"$output") $(nodes)" '4 sound'
}

@test "a switch that does not answer to this key is a failure, though an older executor runs" {
    start_switch
    start_sshd node
    start_executors "$address" node
    FALCON_DIR=$PWD/new falcon-submit true
    FALCON_DIR=$PWD/new fails 1 'does not answer' start_executors "$address" node
}

@test "a host whose executor has left when idle gets another" {
    start_switch
    start_sshd node
    background falcon-submit --json true >result
    for _ in 1 2; do
        IDLE=1 start_executors "$address" node
        eventually none_is_left
        finish "$pid"
        same "$status $(jq -r .node result)" '0 node'
        background falcon-submit --json true >result
    done
}

@test "bad arguments are refused, and reach the host as they are" {
    start_sshd node
    fails 2 usage start_executors 127.0.0.1:1
    run ! start_executors 127.0.0.1:1 node
    has "$output" "$FALCON_DIR/key"
    [ ! -e hosts/node/.local ]
    start_switch
    IDLE="an hour's \$time" fails 1 "an hour's \$time" start_executors "$address" node
}
