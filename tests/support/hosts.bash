# Network namespaces that stand for hosts. Load it after common.bash.
# shellcheck disable=SC2154 # $pid is set by common.bash

has_own_network() {
    [ -e "/proc/$1/ns/net" ] && [ ! "/proc/$1/ns/net" -ef /proc/self/ns/net ]
}

# on HOST COMMAND...: commands such as `nft flush ruleset` must never reach the real network, even
# if the host has ended and another process has its id.
on() {
    has_own_network "$1" || { echo "on: '$1' is no host of this test" >&2 && return 1; }
    nsenter --target "$1" --net -- "${@:2}"
}

# A namespace lasts as long as the process that holds it, whose id is left in $pid.
make_host() {
    unshare --net true 2>/dev/null || skip "making a network namespace takes root"
    background unshare --net sleep 300
    eventually has_own_network "$pid"
    on "$pid" ip link set lo up
}

# make_cluster ADDRESS: a head with a switch, and a node whose executor calls it at ADDRESS. Leaves
# them in $head and $node.
make_cluster() {
    make_host
    head=$pid
    make_host
    node=$pid
    on "$head" ip link add wire type veth peer name wire netns "$node"
    on "$head" sh -c 'ip address add 10.0.0.1/24 dev wire && ip address add 10.0.0.9/24 dev wire && ip link set wire up'
    on "$node" sh -c 'ip address add 10.0.0.2/24 dev wire && ip link set wire up'
    on "$head" falcon-swctl start --listen 0.0.0.0:7411
    background nsenter --target "$node" --net falcon-exec --switch "$1:7411" --slots 4 --node remote 2>executor.log
    eventually counter_is waiting_slots 4
}

# Adds rules to the head's firewall.
filter() {
    on "$head" nft "add table ip test; add chain ip test in { type filter hook input priority 0; }; add chain ip test out { type filter hook output priority 0; }; $1"
}
