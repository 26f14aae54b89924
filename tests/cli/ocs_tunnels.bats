#!/usr/bin/env bats
# Tunnels in a capture of all interfaces. A's packets to B go in a tunnel from HOST to C.
# net/any.bats checks VXLAN against a real capture.

load ../support/common
load ../support/traffic
load ../support/cooked

ETHERNET=020000000001020000000002
VXLAN="11 c00012b500000000 0800000000000500 ${ETHERNET}0800"
INNER="4500006400004000 40110000 $A $B 1000200000500000" # as udp writes it

# outer MICROSECONDS DIRECTION INTERFACE SIZE PROTOCOL HEX...: from HOST, or to it. SIZE is IP's.
outer() {
    local ends=$HOST$C
    [ "$2" = "$OUT" ] || ends=$C$HOST
    seen "$1" "$2" "$3" "$4" 0800 4500 "$(printf %04x "$4" $(($1 + 1)))" 400040 "$5" 0000 "${ENDS:-$ends}" "${@:6}"
}

@test "what enters or leaves a tunnel at the host counts as the outer packets" {
    while read -r size headers; do
        counts "10.0.2.9>10.0.3.1=$((size + 14))" "udp 0 $IN 2 $A $B; udp 1 $OUT 4 $A $B; outer 2 $OUT 3 $size $headers $INNER"
        counts "10.0.3.1>10.0.2.9=$((size + 14))" "outer 0 $IN 3 $size $headers $INNER; udp 1 $IN 4 $A $B; udp 2 $OUT 2 $A $B"
    done <<END
150 $VXLAN
150 11 c000211800000000 8808000700000500 ${ETHERNET}0800
154 11 c000270f00000000 0800000000000500 ${ETHERNET}810000070800
158 11 c00017c100000000 0200655800000500 0102800100000000 ${ETHERNET}0800
124 2f 00000800
146 2f 300065580000000500000001 ${ETHERNET}0800
120 04
END
    said '1 counted in the packets of their tunnel (114 bytes)'
}

@test "NAT and segments on the way into a tunnel change nothing" {
    counts '10.0.2.9>10.0.3.1=164' "udp 0 $IN 2 $A $C; udp 1 $OUT 4 $A $B 0000 3f; outer 2 $OUT 3 150 $VXLAN $INNER"
    # segment MICROSECONDS INTERFACE SEQUENCE DATA_SIZE
    segment() {
        outer "$1" "$OUT" "$2" $(($4 + 80)) 29 60000000 "$(printf %04x $(($4 + 20)))" 0640 "${SITE}01" "${SITE}02" \
            10002000 "$(printf %08x "$3")" 00000001 5010ffff 00000000
    }
    counts '10.0.2.9>10.0.3.1=2188' "tcp 0 $OUT 4 1 2000; segment 1 3 1 1000; segment 2 3 1001 1000"
    counts '10.0.2.9>10.0.3.1=2094' "tcp 0 $OUT 4 1 2000; segment 1 5 1 2000; segment 2 3 1 1000; segment 3 3 1001 1000"
}

@test "packets that no tunnel stands for still count" {
    both='10.0.1.1>10.0.2.1=114 10.0.2.9>10.0.3.1=164'
    counts "$both" "udp 0 $OUT 2 $A $B 0000 40 10002001; outer 2 $OUT 3 150 $VXLAN $INNER"
    counts "$both" "outer 2 $OUT 3 150 $VXLAN $INNER; udp 2000000 $OUT 2 $A $B"
    # On a gateway with one link, the packet is on that link before it is in the tunnel.
    cooked 2 "udp 0 $IN 3 $A $B; udp 1 $OUT 4 $A $B; outer 2 $OUT 3 150 $VXLAN $INNER"
    same "$(pairs t)" "$both"
}

@test "a map without the tunnel's ends gives the inner packets" {
    counts '10.0.2.9>10.0.3.1=164' "udp 1 $OUT 4 $A $B; outer 2 $OUT 3 150 $VXLAN $INNER"
    lines '10.0.1.1 a' '10.0.2.1 b' >map
    same "$(pairs t --map map)" 'a>b=114'
}

@test "an encrypted tunnel stands for what is on a TUN device" {
    for headers in '11 ca6cca6c00000000 04000000' '32 00000001' '11 c00004aa00000000 48000001'; do
        counts '10.0.2.9>10.0.3.1=186' "udp 0 $IN 2 $A $B; udp 1 $OUT 9 $A $B; outer 2 $OUT 3 172 $headers"
        counts '10.0.1.1>10.0.2.1=114 10.0.3.1>10.0.2.9=186' "outer 0 $IN 3 172 $headers; udp 1 $OUT 2 $A $B"
    done
    # A modem's interface is of the same type.
    counts '10.0.1.1>10.0.2.1=114 10.0.2.9>10.0.3.1=186' "udp 1 $OUT 9 $A $B; outer 2 $OUT 9 172 32 00000001"
    counts '10.0.1.1>10.0.2.1=114' "udp 1 $OUT 9 $A $B"
}

WIREGUARD='11 ca6cca6c00000000 04000000'

@test "an encrypted packet stands for no more than it holds, in its direction, at the host" {
    plain="udp 0 $OUT 9 $A $B 0001" kept='10.0.1.1>10.0.2.1=114'
    counts "$kept 10.0.2.9>10.0.3.1=186" "$plain; udp 1 $OUT 9 $A $B 0002; outer 2 $OUT 3 172 $WIREGUARD"
    counts "$kept 10.0.3.1>10.0.2.9=186" "$plain; outer 2 $IN 3 172 $WIREGUARD"
    counts "$kept 10.0.2.9>10.0.3.1=186" "$plain; outer 2 $OUT 1 172 $WIREGUARD"
    plain="udp 0 $IN 9 $A $B" from_c="ENDS=$C$B outer 2"
    for way in "$from_c $IN 2 172 32 01; $from_c $OUT 3 172 32 01" "$from_c $OTHER 2 172 32 01"; do
        counts "$kept 10.0.3.1>10.0.2.1=186" "$plain; $way"
    done
    # IKE, and keepalives of WireGuard.
    counts "$kept 10.0.3.1>10.0.2.9=186" "$plain; outer 2 $IN 3 172 11 1194119400000000 00000000"
    counts "$kept 10.0.3.1>10.0.2.9=370" "$plain; for n in 1 2 3 4 5; do outer \$n $IN 3 60 $WIREGUARD; done"
    # A client's own IPsec does not hide the tunnel that its neighbour's packets enter.
    counts '10.0.2.9>10.0.3.1=186 10.0.3.1>10.0.2.1=186' "udp 0 $IN 2 $A $B; udp 1 $OUT 9 $A $B
        outer 1 $OUT 3 172 $WIREGUARD; $from_c $IN 2 172 32 01; $from_c $OUT 3 172 32 01"
}

@test "an encrypted peer whose outer address is not in the map keeps its inner packets" {
    cooked 2 "udp 0 $OUT 9 $A $B; ENDS=${HOST}0a000401 outer 1 $OUT 3 172 $WIREGUARD; outer 2 $OUT 3 172 $WIREGUARD"
    lines '10.0.1.1 a' '10.0.2.9 a' '10.0.2.1 b' '10.0.3.1 c' >map
    same "$(pairs t --map map)" 'a>b=114 a>c=186'
    said "counted 1 packet on a tunnel's or a modem's interface"
}

@test "a tunnel that cannot be told from the modem under it gets a warning" {
    cooked 1 "udp 0 $OUT 9 $A $B; outer 2 $OUT 9 172 $WIREGUARD"
    fails 0 "on a tunnel's or a modem's interface" ocs-sched demand t
}

@test "a tunnel's interface gets no warning if nothing can count twice" {
    for script in "udp 1 $OUT 9 $A $B" "udp 1 $OUT 9 $A e0000001; udp 2 $OUT 2 $A $B" \
        "outer 2 $OUT 9 172 $WIREGUARD"; do
        cooked 2 "$script"
        [[ $(ocs-sched demand t 2>&1) != *"a tunnel's"* ]]
    done
}

@test "a tunnel that passes through the host stands for nothing, even if some of it is dropped" {
    passing="udp 0 $IN 2 $A $B; udp 1 $OUT 3 $A $B; for way in '$IN 3' '$OUT 4'; do ENDS=$C$B outer 2 \$way 150 $VXLAN $INNER; done"
    counts '10.0.1.1>10.0.2.1=114 10.0.3.1>10.0.2.1=164' "$passing"
    counts '10.0.1.1>10.0.2.1=114 10.0.3.1>10.0.2.1=328' "$passing; ENDS=$C$B outer 900 $IN 3 150 $VXLAN $INNER"
}

@test "a snap length that hides the inner packets is refused only where they may count twice" {
    cut="150 $VXLAN 4500006400004000"
    counts '10.0.2.9>10.0.3.1=164' "outer 2 $OUT 3 $cut"
    counts '10.0.1.1>10.0.2.1=114 10.0.3.1>10.0.1.1=164' \
        "udp 0 $OUT 4 $A $B; ENDS=$C$A outer 2 $IN 2 $cut; ENDS=$C$A outer 2 $OUT 3 $cut"
    cooked 2 "udp 1 $OUT 4 $A $B; outer 2 $OUT 3 $cut"
    fails 2 'the snap length hides which packets it carries; capture with -s 256' ocs-sched demand t
    cooked 2 "udp 1 $OUT 4 $A $B; outer 2 $OUT 3 $cut; tcp 3 $OUT 2 1 20000"
    has "$(pairs t)" '10.0.1.1>10.0.2.1=114'
    said '100 bytes may count twice'
    # Replies of DNS to the ports of VXLAN and Geneve.
    for reply in '150 11 0035211800000000 12348180' '150 11 003512b500000000 08348180' '136 11 003517c100000000 00348180'; do
        counts "10.0.1.1>10.0.2.1=114 10.0.3.1>10.0.2.9=$((${reply%% *} + 14))" "outer 0 $IN 3 $reply; udp 1 $IN 2 $A $B"
    done
}
