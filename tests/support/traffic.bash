# What the tests of ocs-sched's readers share.

# demand FILTER ARGUMENT...: what jq makes of each matrix. Warnings go to the file `said`.
demand() {
    ocs-sched demand "${@:2}" >result 2>said || cat said
    jq -c "$1" result
}

# reads TEXT EXPECTED [OPTION]...: TEXT has escapes. EXPECTED is the labels, if any, and the bytes.
reads() {
    printf '%b' "$1" >t
    same "$(demand '.labels // empty, .bytes' t "${@:3}" | paste -sd' ')" "$2"
}

refuses() {
    printf '%b' "$1" >t
    fails 2 "$2" ocs-sched demand t "${@:3}"
    same "$(printed)" ''
}

said() {
    has "$(cat said)" "$1"
}

unhex() {
    # shellcheck disable=SC2001 # the shell cannot refer back to a match
    printf '%b' "$(sed 's/ //g; s/../\\x&/g' <<<"$*")"
}

pcap() {
    unhex a1b2c3d4 0002 0004 00000000 00000000 0000ffff "$(printf %08x "${1:-1}")"
}

# packet MICROSECONDS WIRE_LENGTH HEX...
packet() {
    local frame=${*:3}
    frame=${frame// /}
    unhex "$(printf %08x $((1700000000 + $1 / 1000000)) $(($1 % 1000000)) $((${#frame} / 2)) "$2")" "$frame"
}

# pairs ARGUMENT...: the entries of the demand, as SOURCE>DESTINATION=BYTES.
pairs() {
    # shellcheck disable=SC2016 # jq's variables
    demand '.labels as $l | .bytes | paths(numbers > 0) as $p | "\($l[$p[0]])>\($l[$p[1]])=\(getpath($p))"' "$@" | xargs
}

# serves_every_command FILE BYTES [OPTION]...: gzipped and from stdin too.
serves_every_command() {
    gzip <"$1" >packed
    ocs-sched plan - "${@:3}" <packed >schedule
    same "$(ocs-sched check schedule packed --json "${@:3}" | jq .bytes)" "$2"
    same "$(ocs-sched sim - --json "${@:3}" <"$1" | jq .bytes)" "$2"
    same "$(ocs-sched compare "$1" --json "${@:3}" | jq '[.results[].total_ns | numbers] | min > 0')" true
    has "$(ocs-sched plot - "${@:3}" <packed)" '</svg>'
}
