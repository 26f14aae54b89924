#!/usr/bin/env bats
# Flow exports, as the installed nfdump prints them and as other versions do.

load ../support/common
load ../support/traffic

V4='10.0.1.1>10.0.2.1=1260000 10.0.2.1>10.0.1.1=300'
V6='2001:db8:0:1::abcd>2001:db8:0:2::abcd=48'
NEW=firstSeen,duration,proto,srcAddr,srcPort,dstAddr,dstPort,packets,bytes,flows

# udp MICROSECONDS SIZE SOURCE DESTINATION PORTS: a whole IPv4 packet of SIZE bytes.
udp() {
    unhex "$(printf %08x 1700000000 "$1" $(($2 + 14)) $(($2 + 14)))" 020000000002020000000001 0800 \
        4500 "$(printf %04x "$2")" 00004000 40110000 "${@:3}" "$(printf %04x $(($2 - 20)))" 0000
    head -c $(($2 - 28)) /dev/zero
}

# Makes nfcapd's file of a capture: a large flow from 0 to 0.4 s, and an answer at 0.25 s.
collect() {
    command -v nfpcapd || skip 'nfdump is not installed'
    udp 0 60000 0a000101 0a000201 9c4001bb >large
    {
        pcap
        for _ in {1..20}; do cat large; done
        udp 250000 300 0a000201 0a000101 01bb9c40
        udp 300000 100 0a000101 e00000fb 14e914e9
        packet 300000 62 020000000002020000000001 86dd 6000000000081140 \
            20010db800000001000000000000abcd 20010db800000002000000000000abcd 9c40003500080000
        udp 400000 60000 0a000101 0a000201 9c4001bb
    } >capture
    mkdir collected
    nfpcapd -r capture -w collected
    mv collected/nfcapd.* binary
}

exported() {
    nfdump -r binary "$@" >t
}

@test "every export that nfdump makes of a capture has the capture's IP bytes" {
    collect
    for form in '-o csv' '-o csv -q' '-b -o csv' '-B -o csv' '-A srcip,dstip -o csv' '-o json' '-o json -q' \
        '-6 -N' '-6 -N -o line' '-6 -N -o long' '-6 -N -o extended' '-6 -N -b' '-6 -N -B' \
        '-6 -N -A proto,srcip,dstip,dstport' '-6 -N -s record/bytes'; do
        echo "$form"
        # shellcheck disable=SC2086 # several options
        exported $form
        same "$(pairs t)" "$V4 $V6"
        said ', 1 multicast or broadcast (100 bytes)'
    done
    for form in csv json line; do
        exported -o $form 'proto 99'
        same "$(demand .ports t)" 0
        exported -o $form -6 -N ipv4
        same "$(cat t t | pairs -)" '10.0.1.1>10.0.2.1=2520000 10.0.2.1>10.0.1.1=600'
    done
}

@test "scaled amounts are read with a warning, and an export that lacks something names the option" {
    collect
    exported -o extended ipv4
    same "$(pairs t)" '10.0.1.1>10.0.2.1=1300000 10.0.2.1>10.0.1.1=300'
    said 'nfdump has rounded 1 amount, as in 1.2 M; -N or'
    while IFS='|' read -r form message; do
        # shellcheck disable=SC2086 # several options
        exported $form
        fails 2 "$message" ocs-sched demand t
    done <<'END'
-o line|has shortened; give nfdump -6
-o line -q|leave out -q
-A srcip -o csv|nfdump -A needs srcip,dstip
-A srcip|for sums -A srcip,dstip
-s ip|for sums -A srcip,dstip
-s ip -o csv|give -A srcip,dstip
-o raw|-o raw; give -o csv
-o pipe|-o pipe; give -o csv
END
    fails 2 'export it with nfdump -r FILE -o csv' ocs-sched demand binary
}

@test "an export serves every command, with a map, a prefix and an interval" {
    collect
    lines '10.0.1.0/24 a' '10.0.2.0/24 b' >map
    for form in json line; do
        exported -o $form -6 -N
        same "$(pairs t --map map)" 'a>b=1260000 b>a=300'
        said '1 not in the map (48 bytes)'
        same "$(demand '.start_s // 0' t --map map --as flows | sort | xargs)" '0 0.25'
        same "$(demand .bytes t --map map --interval 160ms | xargs)" '[[0,504000],[0,0]] [[0,504000],[300,0]] [[0,252000],[0,0]]'
    done
    exported -o csv
    same "$(demand .labels t --prefix 24,48)" '["10.0.1.0/24","10.0.2.0/24","2001:db8::/48"]'
    serves_every_command t 1260300 --map map --interval 100ms
}

@test "the forms of other versions" {
    one='["10.0.0.1","10.0.0.2"] [[0,1500],[0,0]]'
    row='2024-05-01 10:00:00.250,2.000,6,10.0.0.1,40000,10.0.0.2,443,3,1500,1'
    reads "$NEW\n$row" "$one"
    reads "$row" "$one"
    reads ",$NEW\n,$row\n,\"Summary\",,\n,flows,bytes,packets,avg_bps\n,1,1500,3,6000" "$one"
    reads "$NEW\n$row" "$one" --from nfdump
    reads "$NEW\nNo matching flows" '[]'
    reads 'No matching flows' '[]'
    reads '{"cnt":1,"first":"2024-05-01T10:00:00.250","in_bytes":1500,"src4_addr":"10.0.0.1","dst4_addr":"10.0.0.2"}' "$one"
    same "$(cat said)" ''
    reads '[{"t_first":"2024-05-01T10:00:00.250","in_bytes":7,"out_bytes":9,"src6_addr":"::1","dst6_addr":"::2"}]' \
        '["::1","::2"] [[0,7],[9,0]]'
    reads 'srcAddr,dstAddr,inBytes,outBytes\n10.0.0.1,10.0.0.2,7,9' '["10.0.0.1","10.0.0.2"] [[0,700],[900,0]]' --unit 100
    lines cnt,af,firstSeen,lastSeen,proto,srcAddr,srcPort,dstAddr,dstPort,packets,bytes \
        1,2,1714557601000,1714557603000,6,10.0.0.1,1,10.0.0.2,2,3,1001 \
        2,2,1714557600500,1714557600500,6,10.0.0.2,2,10.0.0.1,1,3,40 >t
    same "$(demand .bytes t --interval 1s | xargs)" '[[0,250],[40,0]] [[0,500],[0,0]] [[0,251],[0,0]]'
    lines '$ nfdump -r x' 'Date flow start          Duration Proto      Src IP Addr:Port          Dst IP Addr:Port   Packets    Bytes Flows' \
        '2024-05-01 10:00:00.000  1d 12:00:00.000 ICMP      10.0.0.1:0     ->   10.0.0.2:8.0      2.0 M    3.0 G     1' >t
    same "$(demand '.bytes[0][1]' t --interval 1d | xargs)" '2000000000 1000000000'
}

@test "a record without a start or an address is told of, and a damaged one is named" {
    lines $NEW '0000-00-00 00:00:00.000,0.000,6,10.0.0.1,1,10.0.0.2,2,3,5,1' \
        '2024-05-01 10:00:00.000,0.000,6,10.0.0.1,1,10.0.0.2,2,3,6,1' '2024-05-01 10:00:00.000,0.000,6,0.0.0.0,1,10.0.0.2,2,3,7,1' >t
    same "$(demand '[.bytes, .start_s // 0]' t --as flows | xargs)" '[5,0] [6,0]'
    said 'took the first start for 1 record without one'
    said '1 without two addresses (7 bytes)'
    date='2024-05-01 10:00:00'
    refuses "$NEW\n$date,1,6,10.0.0.1,1,10.0.0.2,2,3,15" 't:2: the record has 9 cells, and the header 10'
    refuses "$NEW\n$date,1,6,10.0.0.1,1,host,2,3,15,1" "t:2: destination: 'host' is not an IP address"
    refuses "$NEW\n$date,1,6,10.0.0.1,1,10.0.0.2,2,3,-15,1" "t:2: bytes: '-15' is negative"
    refuses "$NEW\n1/5/24 10:00,1,6,10.0.0.1,1,10.0.0.2,2,3,15,1" "t:2: start: '1/5/24 10:00' is not a date" --as flows
    same "$(pairs t)" '10.0.0.1>10.0.0.2=15'
    refuses "$NEW\n$date,soon,6,10.0.0.1,1,10.0.0.2,2,3,15,1" "t:2: duration: 'soon' is not" --interval 1s
    refuses "$NEW\n$date,3600,6,10.0.0.1,1,10.0.0.2,2,3,15,1" 'a longer --interval makes fewer' --interval 1us
    refuses '{"in_bytes":1,"src4_addr":"10.0.0.1","dst4_addr":"10.0.0.2"}\n{"src":0,"dst":1,"bytes":1}' 't:2: this is a flow list, where a flow export'
    reads '{"src":0,"dst":1,"bytes":1,"in_bytes":5,"first":true}' '[[0,1],[0,0]]'
    said "ignored 'in_bytes', 'first'"
}

@test "a title or a flow list that only resembles an export is not taken for one" {
    for title in '2024-03-01 09:30:00 INFO copied a -> b in 5 s' 'No matching flows were dropped' 'Date first seen: 2024-01-01'; do
        reads "$title\n0 1\n2 0" '[[0,1],[2,0]]'
    done
    reads 'ts,src,dst,bytes,val\n1,0,1,5,3' '[[0,5],[0,0]]'
}
