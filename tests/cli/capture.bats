#!/usr/bin/env bats
# falcon-swctl capture, decode and replay.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

# start_capture FILE [OPTION]...: returns once it runs, and leaves its id in $capture.
start_capture() {
    background falcon-swctl capture -w "$@" 2>"$1.err"
    capture=$pid
    eventually test -s "$1"
}

end_capture() {
    kill "-${1:-TERM}" "$capture"
    finish "$capture"
}

# A whole life of a switch, in job.pcap.
capture_job() {
    start_switch
    start_capture job.pcap
    start_executor 2 --node here
    falcon-submit --array 1-40 true
    end_capture
}

dump() {
    tcpdump -nn -r - "$@" 2>/dev/null
}

# The bytes of the packets that the switch at $address sent to its clients.
replies() {
    dump -t -x "src port ${address#*:} and not dst port ${address#*:} and not dst port 0" <"$1"
}

holds() {
    falcon-swctl decode "$1" 2>/dev/null | jq -es "$2" >/dev/null
}

# One datagram to the switch for each 1,400 bytes of stdin.
send_junk() {
    dd bs=1400 iflag=fullblock status=none >"/dev/udp/${address/://}"
}

@test "a capture is private, has both directions, and tcpdump finds its checksums right" {
    capture_job
    same "$status $(stat -c %a job.pcap) $(cat job.pcap.err)" '143 600 '
    falcon-swctl decode job.pcap >lines
    same "$(dump -vv <job.pcap | grep -c 'udp sum ok')" "$(wc -l <lines)"
    same "$(dump -vv <job.pcap | grep -cw bad)" 0
    same "$(jq -r '.format + " " + .protocol' lines | sort -u)" 'falcon-packet/1 falcon'
    same "$(jq -s '[.[] | select(.op == "assign") | .tasks[].serial] | unique | length' lines)" 40
    same "$(jq -r 'select(.op == "submit").to, select(.op == "ack").from' lines | sort -u)" "$address"
    same "$(jq -r 'select(.op == "announce").node' lines | sort -u)" here
    same "$(grep -c "$(falcon-swctl token)" lines)" 0
}

@test "a capture ends at its count, on SIGINT, or with the switch, and several can run" {
    start_switch
    install -m 644 /dev/null three
    start_capture three --count 3 && counted=$capture
    start_capture all && whole=$capture
    start_capture some
    start_executor 1
    falcon-submit true
    finish "$counted"
    same "$status $(dump <three | wc -l) $(stat -c %a three)" '0 3 600'
    end_capture INT
    same "$status" 130
    holds some 'any(.op == "assign")'
    falcon-swctl stop
    finish "$whole"
    same "$status $(cat all.err)" '0 '
    holds all 'any(.op == "assign")'
}

@test "a capture can be piped, and the switch outlives a reader that is killed" {
    start_switch
    mkfifo pipe
    background sh -c 'exec falcon-swctl decode - <pipe >lines'
    background sh -c 'exec falcon-swctl capture -w - >pipe'
    writer=$pid
    start_executor 1
    eventually sh -c 'falcon-submit true && grep -q assign lines'
    kill -KILL "$writer"
    finish "$writer"
    same "$(falcon-submit echo a)" a
}

@test "a reader that has stopped costs packets, and never the switch's time" {
    start_switch
    start_capture slow
    kill -STOP "$capture"
    for _ in $(seq 400); do
        head -c 1400000 /dev/zero | send_junk
        ! counter_reaches malformed 14000 || break
    done
    start_executor 1
    same "$(falcon-submit echo a)" a
    kill -CONT "$capture"
    end_capture
    [[ $(cat slow.err) =~ ([0-9]+)\ packets\ were\ dropped,\ and\ ([0-9]+)\ written ]]
    same "$(dump <slow | wc -l)" "${BASH_REMATCH[2]}"
    [ $((BASH_REMATCH[1] + BASH_REMATCH[2])) -gt "$(counter malformed)" ]
}

@test "capture says what is wrong, and leaves a file alone if there is no switch" {
    echo old >file
    fails 3 'no switch runs' falcon-swctl capture -w file
    same "$(cat file)" old
    fails 2 '-w FILE' falcon-swctl capture
    fails 2 '--count' falcon-swctl capture -w file --count 0
    start_switch
    fails 3 'cannot write no/file' falcon-swctl capture -w no/file
    fails 3 'No space' falcon-swctl capture -w /dev/full
    start_capture cut
    kill -KILL "$(switch_pid)"
    finish "$capture"
    same "$status" 3
    has "$(cat cut.err)" 'the switch has gone'
}

@test "a replay gives the live replies, through sweeps, settings and a load" {
    start_switch
    falcon-swctl set queue-limit=5
    start_capture live
    start_executor 2
    falcon-submit --array 1-40 true
    eventually holds live 'any(.op == "expired")'
    falcon-swctl set queue-limit=3
    falcon-submit --array 1-20 true
    falcon-swctl load "$ROOT/p4/falcon.spec"
    falcon-submit --array 1-20 true
    end_capture
    holds live 'any(.event == "load") and any(.register == "queue_limit" and .value == 3)'
    FALCON_DIR=keyless falcon-swctl replay live again
    [ "$(replies live | wc -l)" -gt 100 ]
    diff <(replies live) <(dump -t -x <again)
    same "$(stat -c %a again)" 600
    gzip <live | falcon-swctl replay --engine swx --program "$ROOT/p4/falcon.spec" - - | cmp - again
}

@test "a replay takes other settings, and a capture of requests alone" {
    capture_job
    refusals='[.[] | select(.op == "ack") | .count] | add'
    falcon-swctl replay job.pcap plain
    holds plain "$refusals == 0"
    falcon-swctl replay --set queue-limit=1 job.pcap tight
    holds tight "$refusals > 0"
    dump -w - "dst port ${address#*:}" <job.pcap >requests
    falcon-swctl replay requests once
    FALCON_DIR=keyless falcon-swctl replay requests twice
    cmp once twice
    same "$(dump -t <once)" "$(dump -t <plain)"
}

@test "a replay that fails leaves its output as it was" {
    capture_job
    echo old >out
    echo nonsense >bad
    fails 2 'bad: not a pcap' falcon-swctl replay bad out
    fails 2 'bad:1' falcon-swctl replay --program bad job.pcap out
    fails 2 'queue-limit' falcon-swctl replay --set queue-limit=0 job.pcap out
    fails 2 'IN and OUT' falcon-swctl replay job.pcap
    same "$(cat out) $(find . -name '.falcon*')" 'old '
}

@test "a capture that is cut short is used as far as it goes, and a damaged one is refused" {
    capture_job
    falcon-swctl decode job.pcap >whole
    head -c -7 job.pcap >short
    fails 0 'short: the capture is cut short' falcon-swctl decode short
    same "$(printed)" "$(sed '$d' whole)"
    fails 0 'cut short' falcon-swctl replay short out
    gzip <job.pcap | head -c -200 >cut.gz
    fails 0 'cut short' falcon-swctl decode cut.gz
    same "$(printed | head -n 3)" "$(head -n 3 whole)"
    { cat job.pcap && head -c 64 /dev/zero | tr '\0' '\177'; } >damaged
    fails 2 "damaged: packet $(($(wc -l <whole) + 1)):" falcon-swctl decode damaged
    fails 2 'not a pcap' falcon-swctl decode /dev/null
    fails 2 'absent: cannot open' falcon-swctl decode absent
    fails 3 'cannot write' sh -c 'falcon-swctl decode job.pcap >/dev/full'
}

# one_packet LINK HEX: a big-endian pcap file.
one_packet() {
    local hex=${2// /} size
    size=$(printf %08X $((${#hex} / 2)))
    printf 'A1B2C3D4000200040000000000000000''0000FFFF%08X''0000000100000002%s%s%s' \
        "$1" "$size" "$size" "$hex" | basenc --base16 -d
}

summary() {
    one_packet "$@" | falcon-swctl decode - | jq -r '[.vlan, .protocol, .from, .to | values] | join(" ")'
}

@test "a packet that claims to be huge is refused with the limit" {
    one_packet 1 00 | head -c 32 >huge
    printf '\177\377\377\377\177\377\377\377' >>huge
    fails 2 'bigger than snaplen of 65535' falcon-swctl decode <(cat huge /dev/zero)
}

@test "decode knows Ethernet, VLANs, Linux cooked and raw links, and sums up other traffic" {
    macs=020000000001020000000002
    udp='4500001C 00000000 40110000 0A000001 0A000002 00350036 00080000'
    seen='udp 10.0.0.1:53 10.0.0.2:54'
    same "$(summary 1 "$macs 0800 $udp")" "$seen"
    same "$(summary 1 "$macs 88A8 2007 8100 0009 0800 $udp")" "7 $seen"
    same "$(summary 113 "0000 0001 0006 0200000000020000 0800 $udp")" "$seen"
    same "$(summary 276 "0800 0000 00000001 0001 00 06 0200000000020000 $udp")" "$seen"
    same "$(summary 101 "$udp")" "$seen"
    same "$(summary 101 "60000000 0004 0640 $(printf %032X 1 2) 00500051")" 'tcp [::1]:80 [::2]:81'
    same "$(summary 1 "$macs 0806 0001 0800 0604 0001 020000000002 0A000001 000000000000 0A000002")" 'arp 10.0.0.1 10.0.0.2'
    same "$(summary 1 "$macs 0800 4500")" ether-0x0800
    same "$(summary 1 0200)" unknown
    same "$(one_packet 101 "$udp" | falcon-swctl decode - | jq -c '[.number, .time_ns, .size_bytes]')" '[1,1000002000,28]'
    one_packet 105 00 >wireless
    fails 2 'its link is 802.11' falcon-swctl decode wireless
}

@test "decode and tcpdump agree on real captures, pcapng among them" {
    [ -d "${FALCON_TEST_DATA:-}/captures" ] || skip "FALCON_TEST_DATA is not set"
    for file in "$FALCON_TEST_DATA"/captures/*.pcap*; do
        gzip <"$file" | falcon-swctl decode - >lines
        same "$(sed -E 's/.*"time_ns":([0-9]+).*/\1/' lines)" \
            "$(dump -q -tt --nano <"$file" | grep -Eo '^[0-9]+\.[0-9]{9}' | tr -d .)"
        same "$(jq -s 'map(select(.protocol == "udp")) | length' lines)" "$(dump -q udp <"$file" | wc -l)"
        fails 0 'no packets for a Falcon switch' falcon-swctl replay "$file" out
        same "$(falcon-swctl decode out)" ''
    done
}

@test "replay refuses limits that would do nothing" {
    capture_job
    fails 2 'need --set policy=locality' falcon-swctl replay --set node-limit=1 job.pcap out
    falcon-swctl replay --set rack-limit=1 --set node-limit=1 --set policy=locality job.pcap out
}
