# Looks into the text of forwarding tables with awk, jq and tsort, apart from a2a-plan's own reader.

# entries TABLES: prints the GUID of a switch, a LID and a port on each line.
entries() {
    awk '/^Unicast/ { sub(/.* guid 0x0*/, "0x"); guid = $1 }
        /^0x/ && $2 != 255 { print guid, $1, $2 + 0 }' "$1"
}

# changed_entries OLD NEW: how many entries of OLD are not in NEW.
changed_entries() {
    comm -23 <(entries "$1" | sort) <(entries "$2" | sort) | wc -l
}

# scored FABRIC TABLES [OPTION]...: what plain_score prints, but by a2a-plan.
scored() {
    a2a-plan score "$1" --tables "${@:2}" --json | jq -r '"\(.max_cable_flows) \(.unreachable_pairs) \(.credit_loop)"'
}

# plain_score FABRIC TABLES [OPTION]...: prints the most flows on a cable, the unreachable pairs, and
# whether there is a credit loop. ./stranded has each switch and LID that the tables do not join.
plain_score() {
    {
        a2a-plan topo "$1" "${@:3}" | jq -r '
            (.switches | map({(.name): (.guid | sub("0x0*"; "0x"))}) | add) as $guid
            | (.links[] | select(.up and .a != .b)
               | "cable \($guid[.a]) \(.a_port) \($guid[.b])", "cable \($guid[.b]) \(.b_port) \($guid[.a])"),
              (.switches[] | select(.up != false) | "node \($guid[.name]) 0 \(.lid) 1"),
              (.hosts[], .others[]? | select(.up != false) | "node \($guid[.switch]) \(.port) \(.lid) \(pow(2; .lmc // 0))"),
              (.hosts[] | "rank \($guid[.switch]) \(.lid)")'
        entries "$2"
    } | awk '
        function send(at, lid, count,    hops, arc) {
            for (hops = 0; hops < 64; hops++) {
                arc = at ":" port[at, lid]
                if (!(arc in peer)) return arc == home[lid]
                flows[arc] += count
                at = peer[arc]
            }
        }
        $1 == "cable" { peer[$2 ":" $3] = $4 }
        $1 == "node" { switches[$2]; for (i = 0; i < $5; i++) home[sprintf("0x%04x", $4 + i)] = $2 ":" $3 }
        $1 == "rank" { senders[$2]++; ranks[sprintf("0x%04x", $3)] = $2 }
        /^0x/ { port[$1, $2] = $3 }
        END {
            printf "" >"stranded"
            printf "" >"waits"
            for (lid in home) for (at in switches) {
                count = lid in ranks ? senders[at] - (ranks[lid] == at) : 0
                if (send(at, lid, 0)) send(at, lid, count)
                else { lost += count; print at, lid >"stranded" }
                first = at ":" port[at, lid]
                if (!(first in peer)) continue
                second = peer[first] ":" port[peer[first], lid]
                if (second in peer && !seen[first, second]++) print first, second >"waits"
            }
            for (arc in flows) if (flows[arc] > most) most = flows[arc]
            printf "%d %d ", most, lost
        }'
    # tsort names each loop, which can take long.
    if [ -z "$(tsort waits 2>&1 >/dev/null | head -1)" ]; then echo false; else echo true; fi
}
