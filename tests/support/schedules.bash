# Circuit schedules small enough to work out, in ./schedule. All have 10G and nights of 10 us.

# write_schedule TOTAL_NS DAYS [BOUND_NS]: for three ports. DAYS are in jq's syntax.
write_schedule() {
    jq -cn "{format: \"ocs-schedule/1\", ports: 3, rate_bps: 1e10, night_ns: 10000, total_ns: $1,
             lower_bound_ns: ${3:-0}, days: [$2]}" >schedule
}

# In ./demand, each of three ports has 90 us of bytes for each other. Two days serve that.
write_rotation() {
    lines '0 112500 112500' '112500 0 112500' '112500 112500 0' >demand
    write_schedule 200000 '{duration_ns: 90000, from: [2,0,1]}, {duration_ns: 90000, from: [1,2,0]}' 200000
}

# write_week PORTS: every pair meets once, for 1 us.
write_week() {
    awk -v n="$1" 'BEGIN {
        printf "{\"format\":\"ocs-schedule/1\",\"ports\":%d,\"rate_bps\":10000000000,", n
        printf "\"night_ns\":10000,\"total_ns\":%d,\"days\":[\n", (n - 1) * 11000
        for (day = 1; day < n; day++) {
            printf "{\"duration_ns\":1000,\"from\":[%d", day
            for (port = 1; port < n; port++) printf ",%d", (port + day) % n
            print (day < n - 1 ? "]}," : "]}]}")
        }
    }' >schedule
}

# The texts of an SVG on stdin, a line each. It must be well formed.
texts() {
    xmllint --huge --xpath '//*[local-name() = "text"]/text()' -
}
