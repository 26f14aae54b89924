#!/usr/bin/env bats
# DPDK ports: memif between processes, and AF_PACKET between network namespaces.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/hosts
load ../support/dpdk

# memif ID [ARGUMENTS]: a device on this test's own socket.
memif() {
    echo "net_memif$1,id=$1,socket=$BATS_TEST_TMPDIR/memif${2:+,$2}"
}

# start_memif_switch ADDRESS [ARGUMENTS]: port 0 is for an executor, and 1 for submitters.
start_memif_switch() {
    address=$(falcon-swctl start --listen "$1" --dpdk-port "$(memif 0 "role=server${2:+,$2}")" \
        --dpdk-port "$(memif 1 "role=server${2:+,$2}")")
    [ -n "$address" ]
}

@test "a job runs with both clients on memif, beside the swx engine" {
    start_switch --engine swx --dpdk-port "$(memif 0 role=server)" --dpdk-port "$(memif 1 role=server)"
    FALCON_DPDK_PORT=$(memif 0) start_executor 2
    FALCON_DPDK_PORT=$(memif 1) falcon-submit -k --array 1-300 echo >out 2>err
    seq 300 | cmp - out
    same "$(cat err "$BATS_TEST_TMPDIR/executors.log" | grep -ciE 'eal|memif')" 0
    port_has '[.ports[] | .falcon > 0 and .sent > 0 and .damaged == 0] == [true, true]'
    port_has '[.forwarding[].port] | unique == ["net_memif0", "net_memif1"]'
    falcon-swctl status | grep -E '^net_memif0 +up +[0-9]+ '
    falcon-swctl status | grep -E '^([0-9a-f]{2}:){5}[0-9a-f]{2} +net_memif1 +[0-9]+ s ago$'
}

# Each large program takes half of what the engine allows for registers, so a leak would show.
@test "programs are loaded and freed beside DPDK ports, whose memory stays their own" {
    start_memif_switch 127.0.0.1:0
    FALCON_DPDK_PORT=$(memif 0) start_executor 2
    { echo 'regarray large size 0x2000000 initval 0' && cat "$ROOT/p4/falcon.spec"; } >large.spec
    sed 1s/0x2000000/0x8000000/ large.spec >huge.spec
    for _ in 1 2 3; do
        falcon-swctl load large.spec
        fails 2 'the registers do not fit' falcon-swctl load huge.spec
        FALCON_DPDK_PORT=$(memif 1) falcon-submit -k --array 1-20 echo | cmp - <(seq 20)
        same "$(falcon-swctl status --json | jq -r .engine)" swx
        falcon-swctl load "$ROOT/p4/falcon.spec"
    done
    falcon-swctl stop
}

@test "frames wait their turn when a ring is full" {
    start_memif_switch 127.0.0.1:0
    FALCON_DPDK_PORT=$(memif 0 rsize=1) start_executor 32
    FALCON_DPDK_PORT=$(memif 1 rsize=1) falcon-submit -k --array 1-200 echo | cmp - <(seq 200)
    port_has '.ports[0] | .sent >= 200 and .unsent == 0'
}

@test "clients on memif and on sockets serve each other, and tasks get no descriptor of DPDK's" {
    start_memif_switch 127.0.0.1:0
    FALCON_DPDK_PORT=$(memif 0) start_executor 1 --node fast
    executor=$pid
    falcon-submit ls -l /proc/self/fd >out
    same "$(grep -cE 'socket:|memif|eventfd|eventpoll|nohuge' out)" 0
    kill "$executor"
    finish "$executor"
    start_executor 1 --node plain
    same "$(FALCON_DPDK_PORT=$(memif 1) falcon-submit --json true | jq -r .node)" plain
}

@test "a memif port serves one client after another, even if they are killed in full flow" {
    start_memif_switch 127.0.0.1:0
    start_executor 2
    for round in 1 2 3; do
        before=$(counter completed)
        FALCON_DPDK_PORT=$(memif 1) background falcon-submit --array 1-100000 true
        eventually counter_reaches completed $((before + 20))
        kill -KILL "$pid"
        finish "$pid"
        same "$(FALCON_DPDK_PORT=$(memif 1) falcon-submit echo "$round")" "$round"
    done
}

@test "a job on memif outlasts the death of the switch, which leaves its socket file behind" {
    start_memif_switch 127.0.0.1:0 socket-abstract=no
    FALCON_DPDK_PORT=$(memif 0 socket-abstract=no) start_executor 1
    FALCON_DPDK_PORT=$(memif 1 socket-abstract=no) background \
        falcon-submit -k --array 1-5 --shell "touch begun; $AWAIT await go; echo {}" >out
    eventually test -e begun
    switch=$(switch_pid)
    kill -KILL "$switch"
    eventually is_gone "$switch"
    [ -S "$BATS_TEST_TMPDIR/memif" ]
    eventually start_memif_switch "$address" socket-abstract=no
    touch go
    finish "$pid"
    same "$status $(xargs <out)" '0 1 2 3 4 5'
    port_has '.ports[0].up and .ports[0].falcon > 0'
}

@test "a client on memif goes over to a standby on the same device" {
    start_memif_switch 127.0.0.1:0
    start_executor 1
    same "$(FALCON_DPDK_PORT=$(memif 1) falcon-submit --switch "127.0.0.2:7411,$address" echo a)" a
}

@test "a device that cannot be opened gets one plain line" {
    start=(falcon-swctl start --listen 127.0.0.1:0 --dpdk-port)
    fails_plainly 3 'cannot open ffff:ff:1f.7: this host has no such PCI device' "${start[@]}" ffff:ff:1f.7
    fails_plainly 3 'cannot open net_af_packet0: there is no interface absent0' "${start[@]}" net_af_packet0,iface=absent0
    fails_plainly 3 'cannot open net_nonesuch0: DPDK has no such driver' "${start[@]}" net_nonesuch0
    fails_plainly 3 'cannot open net_memif0: nothing listens' "${start[@]}" "$(memif 0)"
    fails_plainly 3 'an argument is wrong' "${start[@]}" "$(memif 0 role=server,rsize=99)"
    fails 3 'no switch runs' falcon-swctl status

    start_memif_switch 127.0.0.1:0 socket-abstract=no
    FALCON_DIR=other fails_plainly 3 'its socket is in use' "${start[@]}" "$(memif 0 role=server,socket-abstract=no)"
    FALCON_DPDK_PORT=$(memif 7 socket-abstract=no) fails_plainly 3 'net_memif7 has no link' falcon-submit true
    FALCON_DPDK_PORT=net_nonesuch0 fails_plainly 3 'no such driver' falcon-exec
    port_has 'all(.ports[]; .up == false)'
}

@test "bad names and addresses are bad usage" {
    start=(falcon-swctl start --listen 127.0.0.1:0 --dpdk-port)
    fails_plainly 2 "'eth0' is neither a PCI address" "${start[@]}" eth0
    fails_plainly 2 'has no name' "${start[@]}" net_memif0,,id=1
    fails_plainly 2 'has no value' "${start[@]}" net_memif0,role
    fails_plainly 2 'has no value' "${start[@]}" 'net_memif0,secret=[a,b],id'
    fails_plainly 3 'no such PCI device' "${start[@]}" 'ffff:ff:1f.7,representor=[0,2]'
    FALCON_DPDK_ARGS=--help fails_plainly 2 'FALCON_DPDK_ARGS' "${start[@]}" net_null0
    fails_plainly 2 'needs iface=NAME' "${start[@]}" net_af_xdp0
    fails_plainly 2 'at most 2048' "${start[@]}" net_af_packet0,iface=absent0,framesz=4096
    fails_plainly 2 'given twice' "${start[@]}" net_null0 --dpdk-port net_null0,size=1
    fails_plainly 2 'absolute path' "${start[@]}" net_memif0,socket=here,socket-abstract=no
    fails_plainly 2 'one address of its own' falcon-swctl start --listen 0.0.0.0:0 --dpdk-port net_null0
    FALCON_DPDK_ARGS=--nonesuch fails_plainly 2 'FALCON_DPDK_ARGS' "${start[@]}" net_null0
    FALCON_DPDK_PORT=eth0 fails_plainly 2 FALCON_DPDK_PORT falcon-exec
    FALCON_DPDK_SOURCE=here fails_plainly 2 FALCON_DPDK_SOURCE falcon-exec
}

@test "the module is loaded only when it is asked for" {
    mkdir bin
    cp "$BUILD/bin/falcon-swctl" bin
    fails_plainly 3 'need falcon-dpdk.so' bin/falcon-swctl start --listen 127.0.0.1:0 --dpdk-port net_null0
    LD_LIBRARY_PATH=$BUILD/lib bin/falcon-swctl start --listen 127.0.0.1:0 --dpdk-port "$(memif 0 role=server)"
    falcon-swctl stop
    start_switch
    start_executor 1
    same "$(cat "/proc/$pid/maps" "/proc/$(switch_pid)/maps" | grep -c 'librte\|falcon-dpdk')" 0
}

@test "the swx engine loads none of DPDK's drivers" {
    start_switch --engine swx
    grep -q librte_pipeline "/proc/$(switch_pid)/maps"
    same "$(grep -c 'librte_net_\|librte_bus_' "/proc/$(switch_pid)/maps")" 0
}

@test "a switch that polls busily on one processor runs a job" {
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    start_switch --busy-poll 200us --pin "$cpu"
    same "$(awk '/^Cpus_allowed_list/ { print $2 }' "/proc/$(switch_pid)/status")" "$cpu"
    start_executor 1
    same "$(falcon-submit echo a)" a
    FALCON_DIR=other fails_plainly 2 'there is no CPU 1023' falcon-swctl start --listen 127.0.0.1:0 --pin 1023
}

@test "a job runs across namespaces through AF_PACKET ports, and every checksum is right" {
    make_star
    start_star_switch af_packet
    background nsenter --target "${hosts[1]}" --net tcpdump -Z root -Q in -i wire --immediate-mode -U -w seen 2>said
    watcher=$pid
    eventually grep -q listening said
    run_across
    kill "$watcher"
    finish "$watcher"
    tcpdump -nn -vv -r - <seen >text
    grep -q '10.0.0.100.7411 > .*udp sum ok' text
    grep -q 'cksum 0x.... (correct)' text
    same "$(grep -wE 'bad|incorrect|wrong|no cksum' text)" ''
    mac=$(inside 2 ip -j link show wire | jq -r '.[0].address')
    port_has ".forwarding[] | select(.mac == \"$mac\") | .port == \"net_af_packet2\""
}

@test "a client on a device of its own is called through its kernel" {
    make_star
    start_star_switch af_packet
    start_executor_inside 2
    export FALCON_DPDK_PORT=net_af_packet0,iface=wire
    same "$(inside 1 falcon-submit echo a)" a
    FALCON_DPDK_SOURCE=10.0.0.9 fails_plainly 3 FALCON_DPDK_SOURCE inside 1 falcon-submit true
    inside 1 ip address add 10.0.0.9/24 dev wire
    same "$(FALCON_DPDK_SOURCE=10.0.0.9 inside 1 falcon-submit echo b)" b
    fails_plainly 3 'set FALCON_DPDK_SOURCE' inside 1 falcon-submit --switch 10.1.0.1:7411 true
}

@test "a port of several queues is refused" {
    make_star
    fails_plainly 2 'a port has one queue' inside 0 falcon-swctl start --listen "$FALCON_SWITCH" \
        --dpdk-port net_af_packet0,iface=port1,qpairs=2
}

@test "a port follows its interface, and leaves it as it was" {
    make_star
    inside 0 ip link set port1 promisc on
    start_star_switch af_packet
    inside 0 ip link set port3 down
    eventually port_has '[.ports[].up] == [true, true, false]'
    falcon-swctl stop
    same "$(inside 0 ip -j link | jq -r '.[] | select(.flags | index("PROMISC")).ifname')" port1
}

@test "socket clients get through though their device leaves datagrams uncut" {
    make_star
    for n in 1 2; do inside "$n" ethtool -K wire tx-udp-segmentation on; done
    start_star_switch af_packet
    start_executor_inside 2
    inside 1 falcon-submit -k --array 1-200 echo | cmp - <(seq 200)
    same "$(inside 1 falcon-submit --function noop --count 3000 --summary --json | jq .tasks)" 3000
}

@test "a switch that stands still outlives a memif client that gives up, and then stops quietly" {
    start_memif_switch 127.0.0.1:0
    switch=$(switch_pid)
    kill -STOP "$switch"
    fails_plainly 3 'has no link' falcon-submit --switch "$address" --dpdk-port "$(memif 1)" true
    kill -CONT "$switch"
    start_executor 1 --dpdk-port "$(memif 0)"
    same "$(falcon-submit --dpdk-port "$(memif 1)" echo alive)" alive
    falcon-swctl stop
    eventually grep -q 'does not answer' "$BATS_TEST_TMPDIR/executors.log"
    same "$(grep -vc '^falcon-exec: ' "$BATS_TEST_TMPDIR/executors.log")" 0
}

@test "frames that a host has not cut to size are counted" {
    make_star
    inside 2 ethtool -K wire tso on
    start_star_switch af_packet
    start_executor_inside 2
    background nsenter --target "${hosts[1]}" --net falcon-submit seq 100000 >/dev/null
    eventually port_has '.ports[1].oversize > 0'
}

@test "functions run over memif, from the program and from the library" {
    start_memif_switch 127.0.0.1:0
    start_executor 64 --dpdk-port "$(memif 0)" --plugin "$BUILD/examples/primes.so"
    same "$(falcon-submit --dpdk-port "$(memif 1)" --function noop --count 50000 --summary --json | jq -c '[.tasks, .failed]')" '[50000,0]'
    same "$(FALCON_DPDK_PORT=$(memif 1) "$BUILD/examples/count_primes")" 664579
    port_has '[.ports[] | .falcon > 1000] == [true, true]'
    same "$(FALCON_DPDK_PORT=$(memif 1) falcon-submit --local echo unaffected)" unaffected
    fails 2 '--dpdk-port leads to a running switch' falcon-submit --local --dpdk-port "$(memif 1)" true
}
