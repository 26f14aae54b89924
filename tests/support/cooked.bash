# Writes packets with Linux cooked headers of $version.
# shellcheck disable=SC2034 # for the tests

IN=0 BROADCAST=1 OTHER=3 OUT=4
A=0a000101 B=0a000201 C=0a000301 HOST=0a000209
SITE=20010db80000000000000000000000

# seen MICROSECONDS DIRECTION INTERFACE SIZE TYPE HEX...: SIZE is what follows the link's header.
# Interface 1 is the loopback, and 9 is a TUN device. In version 1, the interfaces 2 and 20 to 29
# have the same header.
seen() {
    local hardware=0001 address=02000000000${3:0:1}
    [ "$3" != 1 ] || hardware=0304
    [ "$3" != 9 ] || hardware=fffe
    if ((version == 1)); then
        packet "$1" $(($4 + 16)) "000$2" $hardware 0006 "$address" "$(printf %04x $(($1 % 65536)))" "${@:5}"
    else
        packet "$1" $(($4 + 20)) "$5" 0000 "$(printf %08x "$3")" $hardware "0$2" 06 "$address" 0000 "${@:6}"
    fi
}

# udp MICROSECONDS DIRECTION INTERFACE SOURCE DESTINATION [ID [TTL [PORTS]]]: 114 bytes on Ethernet.
udp() {
    seen "$1" "$2" "$3" 100 0800 45000064 "${6:-0000}" 4000 "${7:-40}" 110000 "$4" "$5" "${8:-10002000}" 00500000
}

# tcp MICROSECONDS DIRECTION INTERFACE SEQUENCE DATA_SIZE: in IPv6, with 74 bytes of headers.
tcp() {
    seen "$1" "$2" "$3" $(($5 + 60)) 86dd 60000000 "$(printf %04x $(($5 + 20)))" 0640 ${SITE}01 ${SITE}02 \
        10002000 "$(printf %08x "$4")" 00000001 5010ffff 00000000
}

# fragment DIRECTION INTERFACE FLAGS_AND_OFFSET DATA_SIZE
fragment() {
    seen 0 "$1" "$2" $(($4 + 20)) 0800 4500 "$(printf %04x $(($4 + 20)))" 0007 "$3" 40110000 $A $B 1000200007d00000
}

# cooked VERSION SCRIPT: writes the file t.
cooked() {
    version=$1
    { pcap $((version == 1 ? 113 : 276)) && eval "$2"; } >t
}

# counts EXPECTED SCRIPT: in both versions.
counts() {
    for version in 1 2; do
        cooked $version "$2"
        same "v$version $(pairs t)" "v$version $1"
    done
}
