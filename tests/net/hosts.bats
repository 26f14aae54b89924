#!/usr/bin/env bats
# Two hosts, each a network namespace: a head with the switch and the submitter, and a node.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

on() {
    nsenter --target "$1" --net -- "${@:2}"
}

has_own_network() {
    [ "$(readlink "/proc/$1/ns/net")" != "$(readlink /proc/self/ns/net)" ]
}

# A namespace lasts as long as the process that holds it, whose id is left in $pid.
make_host() {
    background unshare --net sleep 300
    eventually has_own_network "$pid"
    on "$pid" ip link set lo up
}

make_cluster() {
    unshare --net true 2>/dev/null || skip "making a network namespace takes root"
    make_host && head=$pid
    make_host && node=$pid
    on "$head" ip link add wire type veth peer name wire netns "$node"
    on "$head" sh -c 'ip address add 10.0.0.1/24 dev wire && ip address add 10.0.0.9/24 dev wire && ip link set wire up'
    on "$node" sh -c 'ip address add 10.0.0.2/24 dev wire && ip link set wire up'
    on "$head" falcon-swctl start --listen 0.0.0.0:7411
    background nsenter --target "$node" --net falcon-exec --switch "$1:7411" --slots 4 --node remote 2>executor.log
    eventually counter_is waiting_slots 4
}

filter() {
    on "$head" nft "add table ip test; add chain ip test in { type filter hook input priority 0; }; add chain ip test out { type filter hook output priority 0; }; $1"
}

@test "a remote executor serves a submitter on the switch's host, by any of its addresses" {
    make_cluster 10.0.0.9
    same "$(on "$head" falcon-submit --json true | jq -r .node)" remote
    same "$(on "$head" falcon-submit --switch 127.0.0.1:7411 echo a)" a
    same "$(on "$head" falcon-submit --switch 10.0.0.1:7411 echo b)" b
    same "$(on "$node" falcon-submit --switch 10.0.0.1:7411 echo c)" c
}

@test "every task runs once when a fifth of the datagrams is lost each way" {
    make_cluster 10.0.0.1
    filter 'add rule ip test in udp dport 7411 numgen random mod 5 0 counter drop; add rule ip test out udp sport 7411 numgen random mod 5 0 counter drop'
    on "$head" falcon-submit -k --array 1-300 --shell 'echo {} | tee -a log' >out
    seq 300 | cmp - out
    sort -n log | cmp - out
    same "$(on "$head" nft list ruleset | grep -c 'packets [1-9]')" 2
}

meet_firewall() {
    make_cluster 10.0.0.1
    filter "add rule ip test in meta l4proto tcp $1"
    background nsenter --target "$head" --net falcon-submit echo through >out 2>err
    eventually grep -q 'an executor cannot call this submitter' err
    has "$(cat executor.log)" firewall
    on "$head" nft flush ruleset
    finish "$pid"
    same "$(cat out)" through
}

@test "a firewall that drops calls to the submitter is pointed out at both ends" {
    meet_firewall drop
}

@test "so is one that rejects them" {
    meet_firewall 'reject with tcp reset'
}
