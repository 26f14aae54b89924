# Timing, and printing what was timed.

# timed NAME COMMAND...: adds the command's wall time, in microseconds, to the file NAME.
timed() {
    local start=${EPOCHREALTIME/./}
    "${@:2}"
    echo $((${EPOCHREALTIME/./} - start)) >>"$1"
}

median() {
    sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# column N FILE
column() {
    cut -d' ' -f"$1" "$2" | median
}

# ratio N FILE M PEER: the median of the ratios within each round.
ratio() {
    paste <(cut -d' ' -f"$1" "$2") <(cut -d' ' -f"$3" "$4") | awk '{ print $1 / $2 }' | median
}

# row LABEL FIGURE UNIT [LIMIT]: a limit is the most, or after a + the least.
row() {
    awk -v label="$1" -v figure="$2" -v unit="$3" -v limit="${4:-}" 'BEGIN {
        printf "  %-46s %9.3f %s", label, figure, unit
        if (limit ~ /^\+/) printf "   (at least %s: %s)", limit + 0, (figure + 0 >= limit + 0) ? "met" : "MISSED"
        else if (limit != "") printf "   (limit %s: %s)", limit, figure + 0 <= limit + 0 ? "met" : "MISSED"
        print ""
    }'
}

scaled() {
    awk -v figure="$1" -v by="$2" 'BEGIN { print figure / by }'
}

# compare LABEL NAME PEER [LIMIT]: the median time, and the median of its ratios to the peer's time
# in the same round.
compare() {
    row "$1" "$(scaled "$(median <"$2")" 1000)" ms
    [ "$2" = "$3" ] || row "  as a ratio to $3" "$(paste "$2" "$3" | awk 'NF == 2 { print $1 / $2 }' | median)" x "${4:-}"
}

ticks() {
    awk '/^cpu / { print $9, $2 + $3 + $4 + $7 + $8 + $9 }' /proc/stat
}

# beside_host COMMAND...: a virtual machine's host may take its cores away, which shows most in the tails.
beside_host() {
    local before
    before=$(ticks)
    "$@"
    row "taken by this machine's host meanwhile" "$(echo "$before $(ticks)" | awk '{ print 100 * ($3 - $1) / ($4 - $2) }')" '% of the busy time'
}
