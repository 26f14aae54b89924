#!/usr/bin/env bats
# ocs-sched emulate, between namespaces that it makes.
# shellcheck disable=SC2154,SC2016 # variables set by common.bash; scripts for other shells

load ../support/common
load ../support/sim

need_root() {
    unshare --net true 2>/dev/null || skip "making a network namespace takes root"
    [ -w /dev/net/tun ] || skip "there is no /dev/net/tun"
    export HOST=falcon-test-$$-
    emulate=(ocs-sched emulate --prefix "$HOST" --ports 3 --rate 200M --night 1ms --day 4ms --json -o report)
}

none_is_left() {
    same "$(find /run/netns -name "$HOST*")" ''
}

@test "ping and a TCP transfer cross each kind of switch" {
    need_root
    head -c 2000000 /dev/urandom >sent
    for algo in scst scft fcft packet; do
        rm -f got
        "${emulate[@]}" --algo $algo --for 60 -- sh -ec '
            ip netns exec "$HOST"2 socat -u TCP-LISTEN:9000 CREATE:got &
            ip netns exec "$HOST"0 ping -q -c 3 -i 0.05 -w 20 10.77.0.3
            ip netns exec "$HOST"0 socat -u OPEN:sent TCP:10.77.0.3:9000,retry=100,interval=0.1
            wait'
        cmp sent got
        # Two megabytes take 80 ms at the full rate.
        holds "$(<report) | .algo == \"$algo\" and .bytes > 2e6 and .elapsed_s > 0.08 and .broadcasts >= 1 and .late_s.max > 0"
        none_is_left
    done
}

@test "a frame waits for its circuit, unless it is small enough for the packet switch" {
    need_root
    ping=(ip netns exec "${HOST}0" ping -q -c 1 -w 20 10.77.0.2)
    # The answers to ARP and ping, and the question between, each need a receiver's night.
    "${emulate[@]}" --algo fcft --night 50ms -w capture -- "${ping[@]}"
    holds "$(<report) | .frames == 3 and .delay_s.max >= 0.05 and .delay_s.max < 0.051 and .elapsed_s >= 0.1"
    same "$(tcpdump -nr capture icmp 2>/dev/null | grep -c '10.77.0.. > 10.77.0..: ICMP echo')" 2
    "${emulate[@]}" --algo fcft --night 50ms --packet-rate 10M -- "${ping[@]}"
    holds "$(<report) | .packet_frames == 3 and .delay_s.max < 0.001"
}

@test "the static schedule has nights, unless there is a switch for each shift" {
    need_root
    # The first night is over by then. Each answer needs the other shift, which follows a night.
    ping=(--algo scst --night 200ms -- sh -c 'sleep 0.2 && ip netns exec "$HOST"0 ping -q -c 1 -w 20 10.77.0.2')
    "${emulate[@]}" "${ping[@]}"
    holds "$(<report) | .delay_s.max >= 0.05"
    "${emulate[@]}" --switches 2 "${ping[@]}"
    holds "$(<report) | .switches == 2 and .frames >= 3 and .delay_s.max < 0.001"
}

@test "a full queue drops frames" {
    need_root
    "${emulate[@]}" --algo fcft --rate 100k --buffer 3KB -- ip netns exec "${HOST}0" \
        sh -c 'ping -q -c 1 10.77.0.2 && ping -q -l 10 -c 10 -s 1400 -w 1 10.77.0.2 || true'
    holds "$(<report) | .dropped >= 8"
}

@test "the hosts go when it is stopped, and a name that is taken is left alone" {
    need_root
    background "${emulate[@]}" 2>log
    eventually grep -q ready log
    fails 3 "the namespace ${HOST}0 exists" "${emulate[@]}" -o other true
    ip netns exec "${HOST}1" ping -q -c 1 -w 20 10.77.0.1
    kill "$pid"
    finish "$pid"
    same "$status $(jq .frames report)" '143 3'
    none_is_left
    fails 1 'sh exited with 7' "${emulate[@]}" sh -c 'exit 7'
    fails 2 'cannot run no-such-program' "${emulate[@]}" no-such-program
    fails 1 'did not end within --for' "${emulate[@]}" --for 500ms sh -c 'sleep 100 & echo $! >pid; wait' </dev/null
    eventually is_gone "$(<pid)"
    none_is_left
}

@test "the command's end is seen without a pidfd, and a stop is no end" {
    need_root
    "$BUILD/tests/cli/old_kernel" true || [ $? != 77 ] || skip 'seccomp is not available'
    fails 1 'sh exited with 7' "$BUILD/tests/cli/old_kernel" "${emulate[@]}" --for 60 -- sh -c '
        (until grep -q "^State:.T" /proc/$$/status; do sleep 0.01; done; kill -CONT $$) &
        kill -STOP $$
        exit 7'
    none_is_left
}

@test "stdout carries one thing, and when it closes the hosts go" {
    need_root
    ping=(ip netns exec "${HOST}0" ping -c 1 -w 20 10.77.0.2)
    same "$("${emulate[@]}" -w - "${ping[@]}" | ocs-sched demand - | jq -c .bytes)" '[[0,98],[98,0]]'
    same "$("${emulate[@]}" -o - "${ping[@]}" | jq .frames)" 3
    fails 2 'the report needs -o' ocs-sched emulate --prefix "$HOST" -w - true
    fails 141 '' bash -o pipefail -c '"$@" | head -c 1' - "${emulate[@]}" --algo packet -w - \
        ip netns exec "${HOST}0" ping -q -f -s 1400 -w 20 10.77.0.2
    none_is_left
}

@test "bad usage of the emulator is named" {
    fails 2 '--ports must be from 2 to 250' ocs-sched emulate --ports 1
    fails 2 "'best' is not packet, scst, scft or fcft" ocs-sched emulate --algo best
    fails 2 'without a slash' ocs-sched emulate --prefix ../x
}
