# What the tests of DPDK ports share. Load it after common.bash and hosts.bash.
# shellcheck disable=SC2154 # $pid is set by common.bash

# The switch goes first. Otherwise the kernel would be deleting the hosts' devices, in the
# background, while the switch detaches from them.
teardown() {
    falcon-swctl stop 2>/dev/null || true
    end_started
}

port_has() {
    falcon-swctl status --json | jq -e "if $1 then true else error(.ports | tojson) end" >/dev/null
}

# fails_plainly STATUS TEXT COMMAND...: as `fails`, with one line and nothing on stdout.
fails_plainly() {
    fails "$@"
    same "$(wc -l <"$BATS_TEST_TMPDIR/stderr") $(printed)" '1 '
}

inside() {
    on "${hosts[$1]}" "${@:2}"
}

# Host 0 is the switch's, and has no address. Hosts 1 to 3 are 10.0.0.N, on its portN. They leave
# checksums to their devices, which never fill them in.
make_star() {
    local n
    for n in 0 1 2 3; do
        make_host
        hosts[n]=$pid
    done
    for n in 1 2 3; do
        inside 0 ip link add "port$n" up type veth peer name wire netns "${hosts[n]}"
        inside "$n" sh -ec "ip address add 10.0.0.$n/24 dev wire; ip link set wire up
            ethtool -K wire tso off tx-udp-segmentation off >/dev/null"
    done
    export FALCON_SWITCH=10.0.0.100:7411
}

start_star_switch() {
    inside 0 falcon-swctl start --listen "$FALCON_SWITCH" --dpdk-port "net_${1}1,iface=port1" \
        --dpdk-port "net_${1}2,iface=port2" --dpdk-port "net_${1}3,iface=port3"
}

start_executor_inside() {
    background nsenter --target "${hosts[$1]}" --net falcon-exec --slots 2 --node "n$1" 2>>executors.log
    eventually port_has "any(.executors[]; .node == \"n$1\")"
}

run_across() {
    inside 1 ping -c 1 -w 20 10.0.0.2
    inside 2 ping -c 1 -w 20 -s 1471 10.0.0.100
    inside 3 ping -c 1 -w 20 -s 1472 10.0.0.1
    start_executor_inside 2
    start_executor_inside 3
    inside 1 falcon-submit -k --array 1-200 echo | cmp - <(seq 200)
    inside 1 falcon-submit seq 300000 | cmp - <(seq 300000)
    same "$(inside 1 falcon-submit --function noop --count 3000 --json | jq -r .node | sort -u | xargs)" 'n2 n3'
    port_has '.socket == false and all(.ports[]; .falcon > 0 and .damaged + .oversize == 0)'
    port_has '.ports[0].bridged > 0'
    same "$(counter malformed)" 0
}
