#!/usr/bin/env bats
# ocs-sched reads what `tcpdump -i any` captures on a router, between namespaces that this makes.
# The right answer is what each sender's own Ethernet interface saw leave.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/traffic

NAME=falcon-any-$$-

at() {
    ip netns exec "$NAME$1" "${@:2}"
}

teardown() {
    end_started
    for host in a b c r; do ip netns delete "$NAME$host" 2>/dev/null || true; done
}

# address HOST DEVICE NETWORK NUMBER
address() {
    at "$1" ip address add "10.0.$3.$4/24" dev "$2"
    at "$1" ip address add "fd00:$3::$4/64" dev "$2" nodad
    at "$1" ip link set "$2" up
    [ "$4" = 1 ] || { at "$1" ip route add default via "10.0.$3.1" && at "$1" ip route add default via "fd00:$3::1"; }
}

# The router r has a and c on a bridge, and b behind a slow queue that cuts segments and drops some.
make_network() {
    unshare --net true 2>/dev/null || skip "making a network namespace takes root"
    for host in a b c r; do
        ip netns add "$NAME$host"
        at "$host" sysctl -qw net.ipv6.conf.default.accept_dad=0
    done
    at r ip link add bridge type bridge
    for host in a b c; do at r ip link add "to-$host" up type veth peer name own netns "$NAME$host"; done
    for host in a c; do at r ip link set "to-$host" master bridge; done
    address r bridge 1 1 && address a own 1 2 && address c own 1 3
    address r to-b 2 1 && address b own 2 2
    at r sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
    at r tc qdisc add dev to-b root tbf rate 50mbit burst 4000 limit 30000
}

# capture FILE HOST OPTION...: of all but neighbour discovery, which goes on at any time.
capture() {
    background ip netns exec "$NAME$2" tcpdump -Z root -U --immediate-mode -B 8192 -s 160 -w "$1" "${@:3}" \
        'ip or (ip6 and not (icmp6 and ip6[40] > 129))' 2>"$1.log"
    eventually grep -q listening "$1.log"
}

transfer() {
    background ip netns exec "$NAME$2" socat -u TCP6-LISTEN:9000,reuseaddr /dev/null
    head -c 200000 /dev/zero | at "$1" timeout 20 socat -u - "TCP:$3:9000,retry=100,interval=0.1"
    finish "$pid"
}

# What a, b and c send to each other, with the router's address under NAT put back to a's.
sent() {
    for host in a b c; do pairs "$host.pcap"; done | xargs -n 1 | sed -E 's/>10.0.2.1=/>10.0.1.2=/; s/>fd00:2::1=/>fd00:1::2=/' | sort | xargs
}

# The captures are still being written, so they must also hold all three transfers.
agree() {
    expected=$(sent)
    [ "$(grep -oE '=[0-9]{6}' <<<"$expected" | wc -l)" = 3 ] || return
    for file in v1.pcap v2.pcap; do same "$file $(pairs $file | xargs -n 1 | sort | xargs)" "$file $expected" || return; done
}

exchange() {
    for host in a b c; do capture "$host.pcap" "$host" -i own -Q out; done
    capture v1.pcap r -i any -y LINUX_SLL
    capture v2.pcap r -i any -y LINUX_SLL2
    for target in 10.0.2.2 fd00:2::2 10.0.1.3 fd00:1::3; do at a ping -q -c 1 -w 20 -s 3000 $target; done
    transfer a b 10.0.2.2
    transfer a b '[fd00:2::2]'
    transfer c a 10.0.1.2
    for ((try = 0; try < 20; try++)); do
        agree && break
        sleep 0.5
    done
    ((try < 20))
    said 'seen again on another interface'
}

@test "routed and bridged packets count as their senders sent them" {
    make_network
    exchange
}

@test "so do packets through NAT" {
    make_network
    at r nft 'add table inet nat; add chain inet nat out { type nat hook postrouting priority 100; }
        add rule inet nat out oifname to-b masquerade random'
    exchange
    has "$(pairs b.pcap)" '10.0.2.2>10.0.2.1='
}

# matches EXPECTED PATTERN: the captures of all interfaces, once EXPECTED has a pair like PATTERN.
matches() {
    local expected
    expected=$(pairs "$1")
    [[ $expected =~ $2 ]] || return
    for file in v1.pcap v2.pcap; do same "$file $(pairs $file)" "$file $expected" || return; done
}

# batches TARGET: from a, ten of UDP, each of 5 datagrams.
batches() {
    seq 20000 | head -c 45000 >data
    at a socat -u -b 4500 OPEN:data "UDP-SENDTO:$1:9,setsockopt-int=17:103:1000"
}

@test "UDP that the router segments counts as its sender sent it" {
    make_network
    at b nft 'add table inet quiet; add chain inet quiet in { type filter hook input priority 0; }
        add rule inet quiet in udp dport 9 drop'
    capture a.pcap a -i own
    capture v1.pcap r -i any -y LINUX_SLL
    capture v2.pcap r -i any -y LINUX_SLL2
    batches 10.0.2.2
    batches '[fd00:2::2]'
    eventually matches a.pcap '=45420 .*=45620$'
    eventually has_segments
}

has_segments() {
    (($(tcpdump -nr v2.pcap 2>/dev/null | grep -c 'length 1000') > 40)) && matches a.pcap .
}

@test "a tunnel that ends at the router counts as on the link that it takes" {
    make_network
    at r ip link add name tunnel type vxlan id 5 remote 10.0.2.2 dstport 4789 || skip "the kernel has no VXLAN"
    at b ip link add name tunnel type vxlan id 5 remote 10.0.2.1 dstport 4789
    for end in r:1 b:2; do
        # Otherwise it would send multicast reports while the captures start.
        at "${end%:*}" sysctl -qw net.ipv6.conf.tunnel.disable_ipv6=1
        at "${end%:*}" ip address add "10.0.3.${end#*:}/24" dev tunnel
        at "${end%:*}" ip link set tunnel up
    done
    at b ip route add 10.0.1.0/24 via 10.0.3.1
    capture link.pcap r -i to-b
    capture v1.pcap r -i any -y LINUX_SLL
    capture v2.pcap r -i any -y LINUX_SLL2
    at r ping -q -c 1 -w 20 -s 3000 10.0.3.2
    at a ping -q -c 1 -w 20 -s 1000 10.0.3.2
    transfer r b 10.0.3.2
    transfer b a 10.0.1.2
    eventually matches link.pcap '^10.0.2.1>10.0.2.2=[0-9]{6} 10.0.2.2>10.0.2.1=[0-9]{6}$'
    said 'counted in the packets of their tunnel'
}
