#!/usr/bin/env bats
# Running tasks outlast a network that fails for a time, under the default lease.
# shellcheck disable=SC2016,SC2154 # expanded later; variables set by common.bash

load ../support/common
load ../support/hosts
load ../support/jobs

# outlast_outage SECONDS MEND BREAK...: two tasks print more than fits any buffer meanwhile.
outlast_outage() {
    make_cluster 10.0.0.1
    background nsenter --target "$head" --net falcon-submit --json --count 2 --shell "$AWAIT"'
        echo >>starts; await cut; seq 600000; echo end' >out 2>said
    eventually has_lines starts 2
    "${@:3}"
    touch cut
    sleep "$1"
    eval "$2"
    finish "$pid"
    same "$status $(wc -l <starts) $(cat said)" '0 2 '
    same "$(jq -j .stdout out | cksum)" "$(for _ in 1 2; do seq 600000 && echo end; done | cksum)"
}

@test "tasks and their output outlast an outage of a minute" {
    outlast_outage 61 'on "$head" nft flush ruleset' filter 'add rule ip test in drop; add rule ip test out drop'
}

@test "and a firewall that refuses everything for a time" {
    outlast_outage 6 'on "$head" nft flush ruleset' filter 'add rule ip test in reject'
}

@test "and a link that goes down" {
    outlast_outage 6 'on "$node" ip link set wire up' set_link down
}

set_link() {
    on "$node" ip link set wire "$1"
}

@test "a connection that a firewall resets is made again, and no output is lost or repeated" {
    make_cluster 10.0.0.1
    background nsenter --target "$head" --net falcon-submit --shell 'echo >>starts; for i in $(seq 40); do seq 20000; sleep 0.1; done' >out 2>said
    eventually test -s starts
    for _ in 1 2 3; do
        sleep 0.7
        ports=$(on "$node" ss -Htn state established | awk '{ sub(/.*:/, "", $3); print $3 }' | paste -sd,)
        filter "add rule ip test in tcp sport { $ports } reject with tcp reset"
    done
    finish "$pid"
    same "$status $(wc -l <starts) $(cat said)" '0 1 '
    same "$(cksum <out)" "$(for _ in $(seq 40); do seq 20000; done | cksum)"
}

@test "resets that only the submitter sees start no second attempt" {
    make_cluster 10.0.0.1
    background nsenter --target "$head" --net falcon-submit --json --shell "$AWAIT"' echo >>starts; await mended' >out 2>said
    submitter=$pid
    eventually test -s starts
    background nsenter --target "$head" --net falcon-exec --slots 1 --node spare
    on "$node" nft 'add table ip test; add chain ip test in { type filter hook input priority 0; }
        add rule ip test in meta l4proto tcp tcp flags != rst reject with tcp reset'
    sleep 6
    on "$node" nft flush ruleset
    touch mended
    finish "$submitter"
    same "$status $(wc -l <starts) $(jq -c '[.node, .attempts]' out)" '0 1 ["remote",1]'
}
