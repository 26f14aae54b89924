# Network namespaces that stand for hosts. Load it after common.bash.
# shellcheck disable=SC2154 # $pid is set by common.bash

# on HOST COMMAND...
on() {
    nsenter --target "$1" --net -- "${@:2}"
}

has_own_network() {
    [ ! "/proc/$1/ns/net" -ef /proc/self/ns/net ]
}

# A namespace lasts as long as the process that holds it, whose id is left in $pid.
make_host() {
    unshare --net true 2>/dev/null || skip "making a network namespace takes root"
    background unshare --net sleep 300
    eventually has_own_network "$pid"
    on "$pid" ip link set lo up
}
