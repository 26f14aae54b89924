#!/usr/bin/env bats
# Captures of all of a host's interfaces, in both versions of the Linux cooked header.
# net/any.bats checks the same against real ones.

load ../support/common
load ../support/traffic
load ../support/cooked

@test "a packet that is routed, bridged or flooded counts once, at its Ethernet length" {
    counts '10.0.1.1>10.0.2.1=114' "udp 0 $IN 2 $A $B; udp 9 $OUT 3 $A $B 0000 3f"
    said 'of 2 packets (228 bytes): 1 used (114 bytes), 1 seen again on another interface (114 bytes)'
    counts '10.0.1.1>10.0.2.1=114' "udp 0 $OTHER 2 $A $B; udp 5 $OUT 3 $A $B; udp 9 $OUT 4 $A $B"
    counts '10.0.1.1>10.0.2.1=114' "udp 0 $IN 20 $A $B 0001; udp 3 $IN 21 $A $B 0001; udp 900000 $OUT 3 $A $B 0001"
    counts '' "udp 0 $BROADCAST 2 $A 0a0001ff; udp 5 $OUT 3 $A 0a0001ff"
    counts '10.0.1.1>10.0.2.1=228' "udp 0 $IN 2 $A $B; udp 3000000 $OUT 3 $A $B; udp 8000000 $OUT 3 $A $B"
}

@test "what is sent again counts again, and so does the host's own traffic" {
    counts '10.0.1.1>10.0.2.1=228' "udp 0 $IN 2 $A $B; udp 1 $OUT 3 $A $B; udp 2 $IN 2 $A $B; udp 3 $OUT 3 $A $B"
    counts '10.0.1.1>10.0.2.1=228' "udp 0 $IN 2 $A $B; udp 500 $IN 2 $A $B; udp 900 $OUT 3 $A $B; udp 901 $OUT 3 $A $B"
    counts '2001:db8::1>2001:db8::2=2148' "tcp 0 $OUT 2 1 1000; tcp 200000 $OUT 2 1 1000"
    counts '2001:db8::1>2001:db8::2=2148' "tcp 0 $OUT 20 1 1000; tcp 4 $OUT 21 1 1000; tcp 9000 $OUT 20 1 1000; tcp 50000 $OUT 21 1 1000"
    counts '10.0.1.1>10.0.2.1=228' "udp 0 $IN 1 $A $B 0001; udp 1 $IN 1 $A $B 0001"
    counts '10.0.1.1>10.0.2.1=114' "udp 0 $OUT 1 $A $B; udp 1 $IN 1 $A $B"
    counts '10.0.1.1>10.0.2.1=342' "udp 0 $OUT 2 $A $B 0001; udp 1 $OUT 2 $A $B; udp 2 $OUT 2 $A $B"
}

@test "the same message from or to other hosts, and its echo, are no copies" {
    counts '10.0.1.1>10.0.2.9=114 10.0.2.9>10.0.1.1=114' "udp 0 $IN 2 $A $HOST; udp 9 $OUT 2 $HOST $A 0000 3f"
    counts '10.0.1.1>10.0.2.9=114 10.0.2.9>10.0.3.1=114' "udp 0 $IN 2 $A $HOST; udp 9 $OUT 3 $HOST $C"
    counts '10.0.1.1>10.0.2.9=114 10.0.3.1>10.0.2.9=114' "udp 0 $IN 2 $A $HOST; udp 9 $IN 3 $C $HOST"
    counts '10.0.2.9>10.0.1.1=114 10.0.2.9>10.0.3.1=114' "udp 0 $OUT 2 $HOST $A; udp 9 $OUT 3 $HOST $C"
}

@test "a packet through NAT goes from its first source to its last destination" {
    counts '10.0.1.1>10.0.2.1=114 10.0.2.1>10.0.1.1=114' "udp 0 $IN 2 $A $B; udp 1 $OUT 3 $HOST $B 0000 3f 77772000
        udp 2 $IN 3 $B $HOST 0000 40 20007777; udp 3 $OUT 2 $B $A 0000 3f 20001000"
    counts '10.0.1.1>10.0.2.1=114' "udp 0 $IN 2 $A $C; udp 1 $OUT 3 $HOST $B 0000 3f"
    counts '10.0.1.1>10.0.2.1=228' "udp 0 $IN 20 $A $B 0001; udp 1 $IN 21 $A $B 0001
        udp 2 $IN 20 $A $C 0002; udp 3 $IN 21 $A $B 0002; udp 4 $OUT 3 $A $B 0002"
}

@test "segments and fragments that the host makes or joins are copies" {
    counts '2001:db8::1>2001:db8::2=4148' "tcp 0 $IN 2 4294966296 3000; tcp 1 $OUT 3 4294966296 1000; tcp 2 $OUT 3 1000 1000
        tcp 900 $IN 2 0 1000; tcp 901 $OUT 3 0 1000"
    counts '10.0.1.1>10.0.2.1=2034' "fragment $IN 2 0000 2000; fragment $OUT 3 2000 1200; fragment $OUT 3 0096 800"
    counts '10.0.1.1>10.0.2.1=2068' "fragment $IN 20 0096 800; fragment $IN 20 2000 1200; fragment $IN 21 0000 2000
        fragment $OUT 4 2000 1000; fragment $OUT 4 007d 1000"
}

@test "segments that come out of order on several interfaces count once each" {
    all='2001:db8::1>2001:db8::2=5370'
    # A bond that takes its two cards in turn, across the wrap of the sequence numbers.
    counts "$all" "tcp 0 $IN 2 4294966296 1000; tcp 1 $IN 2 3000 1000; tcp 2 $IN 3 1000 1000; tcp 3 $IN 3 0 1000
        tcp 4 $IN 2 2000 1000; tcp 5 $OUT 4 4294966296 5000"
    # The capture starts while the first two are queued, and misses the fourth's arrival.
    counts "$all" "tcp 0 $IN 2 2000 1000; tcp 1 $IN 2 4000 1000; for n in 0 1 2 3 4; do tcp 900 $OUT 3 \$((n * 1000)) 1000; done"
}

# batch MICROSECONDS DIRECTION INTERFACE ID DATA_SIZE FIRST_BYTE [SOURCE]: of UDP, with 42 bytes of headers.
batch() {
    seen "$1" "$2" "$3" $(($5 + 28)) 0800 4500 "$(printf %04x $(($5 + 28)) "$4")" 400040110000 "${7:-$A}" "$B" \
        10002000 "$(printf %04x0000%s%030x $(($5 + 8)) "$6" 0)"
}

@test "UDP that the host segments or coalesces is a copy" {
    one='10.0.1.1>10.0.2.1=2542'
    counts $one "batch 0 $IN 2 7 2500 aa; batch 1 $OUT 3 7 1000 aa; batch 2 $OUT 3 8 1000 bb; batch 3 $OUT 3 9 500 cc"
    counts $one "batch 0 $IN 2 0 2500 aa; batch 1 $OUT 3 0 1250 aa $HOST; batch 2 $OUT 3 1 1250 bb $HOST"
    counts '10.0.1.1>10.0.2.1=2626' "batch 0 $IN 2 7 1000 aa; batch 1 $IN 2 8 1000 bb; batch 2 $IN 2 9 500 cc
        batch 3 $IN 3 7 2500 aa; batch 4 $OUT 4 7 2500 aa"
    # From a bond to its card, and then a datagram by itself.
    counts '10.0.1.1>10.0.2.1=2884' "batch 0 $OUT 20 7 2500 aa; batch 1 $OUT 21 7 1250 aa; batch 2 $OUT 21 8 1250 bb
        batch 500 $OUT 20 9 300 cc; batch 501 $OUT 21 9 300 cc"
    # A queue drops the start of the second batch.
    counts '10.0.1.1>10.0.2.1=4084' "batch 0 $IN 2 7 2000 aa; batch 1 $IN 2 9 2000 cc
        batch 2 $OUT 3 7 1000 aa; batch 3 $OUT 3 8 1000 bb; batch 4 $OUT 3 10 1000 dd"
    # Datagrams that only start alike.
    counts '10.0.1.1>10.0.2.1=3626' "batch 0 $OUT 2 7 2000 aa; batch 1 $OUT 2 8 1000 aa; batch 2 $OUT 2 9 500 aa"
}

@test "datagrams with one IP id that differ late in their data are no copies" {
    counts '10.0.1.1>10.0.2.1=342' "for n in 1 2 3; do udp \$n $IN 2 $A $B 0001 40 10002000$(printf %0120d 0)0\$n; done"
}

@test "version 1 has VLAN tags, and tells when it has to guess" {
    cooked 1 "udp 0 $OUT 2 $A $B; seen 5 $OUT 2 104 8100 00070800 45000064 00004000 40110000 $A $B 1000200000500000"
    same "$(pairs t)" '10.0.1.1>10.0.2.1=118'
    cooked 1 "udp 0 $IN 20 $A $B; udp 3 $IN 21 $A $B"
    same "$(pairs t)" '10.0.1.1>10.0.2.1=114'
    said '1 packet taken for copies may have been sent twice; tcpdump -y LINUX_SLL2'
}

@test "pcapng gives the same, in every command" {
    export version=2
    {
        unhex 0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffffffffffff 0000001c 00000001 00000014 01140000 0000ffff 00000014
        for sighting in "0 $IN 2" "7 $OUT 3" "2500 $IN 2" "2507 $OUT 3"; do
            read -r time direction interface <<<"$sighting"
            unhex 00000006 00000050 00000000 00000000 "$(printf %08x "$time")"
            udp 0 "$direction" "$interface" "$A" "$B" | tail -c +9
            unhex 00000050
        done
    } >t
    lines '10.0.1.0/24 a' '10.0.2.0/24 b' >map
    same "$(pairs t --map map)" 'a>b=228'
    same "$(demand '.bytes[0][1]' t --interval 1ms | xargs)" '114 0 114'
    serves_every_command t 228 --prefix 24 --interval 1ms
}
