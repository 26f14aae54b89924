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
