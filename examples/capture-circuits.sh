#!/bin/sh
# Captures the traffic of this host's switch while a command runs, and plans circuits that would
# carry it, with a port for each address. It leaves traffic.pcap, schedule.json and days.svg in DIR.
# Only functions travel through the switch whole: a command and its output go past it.
#
#   RATE=100G NIGHT=20us examples/capture-circuits.sh out falcon-submit --function noop --count 100000
set -eu

: "${2:?usage: capture-circuits.sh DIR COMMAND [ARG]...}"
dir=$1
shift
mkdir -p "$dir"
pcap=$dir/traffic.pcap
rm -f "$pcap" "$dir/schedule.json" "$dir/days.svg" # a run that fails must not leave the last one's

falcon-swctl capture -w "$pcap" &
capture=$!
trap 'kill "$capture" 2>/dev/null || true' EXIT
trap 'exit 1' HUP INT TERM
until [ -s "$pcap" ]; do # it gets its header once the capture runs
    kill -0 "$capture" 2>/dev/null || exit 3
    sleep 0.1
done
"$@"
kill "$capture"
wait "$capture" 2>/dev/null || [ $? -gt 128 ] # it dies by the signal
trap - EXIT

ocs-sched plan "$pcap" --rate "${RATE:-10G}" --night "${NIGHT:-10us}" -o "$dir/schedule.json"
if [ "$(jq '.days | length' "$dir/schedule.json")" = 0 ]; then
    echo "no packet went between two addresses; on one host, let the switch listen on 127.0.0.2" >&2
    exit 1
fi
ocs-sched plot "$dir/schedule.json" "$pcap" -o "$dir/days.svg"
ocs-sched check "$dir/schedule.json" "$pcap"
