#!/usr/bin/env bats
# Two hosts, each a network namespace: a head with the switch and the submitter, and a node.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/hosts

@test "a remote executor serves a submitter on the switch's host, by any of its addresses" {
    make_cluster 10.0.0.9
    same "$(on "$head" falcon-submit --json true | jq -r .node)" remote
    same "$(on "$head" falcon-submit --switch 127.0.0.1:7411 echo a)" a
    same "$(on "$head" falcon-submit --switch 10.0.0.1:7411 echo b)" b
    same "$(on "$node" falcon-submit --switch 10.0.0.1:7411 echo c)" c
}

@test "answers come from the address that was called, and so pass a stateful firewall" {
    make_cluster 10.0.0.9
    on "$node" nft 'add table ip test; add chain ip test in { type filter hook input priority 0; }
        add rule ip test in udp sport 7411 ip saddr != 10.0.0.9 counter drop'
    on "$node" timeout 20 falcon-submit --switch 10.0.0.9:7411 -k --array 1-100 echo | cmp - <(seq 100)
    on "$head" timeout 20 falcon-submit --switch 10.0.0.1:7411 --function noop --count 3000
    has "$(on "$node" nft list ruleset)" 'counter packets 0 '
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

@test "an executor that has warned of a firewall still says when it ends the job's tasks" {
    make_cluster 10.0.0.1
    filter 'add rule ip test in meta l4proto tcp reject with tcp reset'
    background nsenter --target "$head" --net falcon-submit --lease 1 --shell 'touch started; sleep 60' 2>/dev/null
    eventually grep -q firewall executor.log
    on "$head" nft flush ruleset
    eventually test -e started
    filter 'add rule ip test in meta l4proto tcp drop'
    eventually grep -q 'for the length of its lease' executor.log
}

# add_node N: a host on the bridge, with an executor. Leaves the host in $node and that in $pid.
add_node() {
    make_host
    node=$pid
    on "$head" ip link add "port$1" master bridge up type veth peer name wire netns "$node"
    on "$node" sh -c "ip address add 10.0.0.$1/24 dev wire && ip link set wire up"
    on "$node" nft 'add table ip test; add chain ip test in { type filter hook input priority 0; }
        add rule ip test in iif wire numgen random mod 10 0 drop'
    [ "$1" -eq 2 ] || background nsenter --target "$node" --net falcon-exec --switch 10.0.0.1:7411 --slots 3 --node "n$1" 2>"n$1.log"
}

has_started_on() {
    grep -qs "^$1\$" started.*
}

@test "a job outlasts 10% loss, a partition, and the death of the switch and an executor" {
    make_host
    head=$pid
    on "$head" sh -c 'ip link add bridge up type bridge && ip address add 10.0.0.1/24 dev bridge'
    on "$head" falcon-swctl start --listen 0.0.0.0:7411
    add_node 2 && desk=$node
    add_node 3 && killed=$pid
    add_node 4 && parted=$pid && island=$node
    # A task on either doomed executor stays for good, so that it must be ended from outside.
    cat >task <<END
echo \$PPID >>started.\$1
case \$PPID in $killed | $parted) echo \$\$ >>stuck; exec sleep 100 ;; esac
[ ! -e stuck ] || [ "\$(wc -l <started.\$1)" = 1 ] || ! ps -o stat= -p "\$(xargs <stuck)" | grep -qv Z || touch overlap.\$1
sleep 0.05
echo \$1
END
    background nsenter --target "$desk" --net falcon-submit --switch 10.0.0.1:7411 --lease 6 -k --joblog log --array 1-90 sh task >out 2>said
    submitter=$pid
    eventually has_started_on "$killed"
    eventually has_started_on "$parted"
    add_node 5 # only now, or it could run the whole job while the others' calls are lost
    eventually has_started_on "$pid"
    on "$island" nft 'add rule ip test in drop; add chain ip test out { type filter hook output priority 0; policy drop; }'
    kill -KILL "$(switch_pid)"
    eventually grep -q 'for the length of its lease' n4.log
    kill -KILL "$killed"
    eventually on "$head" falcon-swctl start --listen 0.0.0.0:7411
    finish "$submitter"
    same "$status $(cat out)" "0 $(seq 90)"
    same "$(sed 1d log | cut -f1 | sort -n)" "$(seq 90)"
    has "$(cat said)" 'on n4 (it has hung, or is cut off)'
    same "$(cat started.* | grep -cvxE "$killed|$parted") $(echo overlap.*)" '90 overlap.*'
}

@test "a recorded call does not run again over a second stream to its job" {
    make_host
    host=$pid
    on "$host" falcon-swctl start --listen 0.0.0.0:7411
    background nsenter --target "$host" --net falcon-exec --slots 4 --plugin "$BUILD/tests/cli/plugin.so"
    mkfifo tasks
    background nsenter --target "$host" --net falcon-submit --tasks tasks 2>/dev/null
    exec 5>tasks
    echo '{"function": "noop"}' >&5
    eventually counter_reaches completed 1
    for round in 1 2; do
        background falcon-swctl capture -w "$round.pcap" 5>&-
        eventually test -s "$round.pcap"
        echo '{"function": "third-time:'"$round"'"}' >&5
        eventually test -s "$round"
        eventually counter_is waiting_slots 4
        kill "$pid"
        finish "$pid"
        before=$(counter completed)
        [ "$(on "$host" "$BUILD/tests/net/repeater" "$round.pcap" 2)" -ge 2 ]
        eventually counter_reaches completed $((before + 2))
        same "$(cat "$round")" x
    done
    exec 5>&-
}
