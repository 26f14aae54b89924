# The real InfiniBand tools, on ibsim in a network namespace of its own. All files go into the current
# directory. A test loads common first. A benchmark sources this file alone, and calls start_simulator,
# ib, opensm_once and stop_simulator.

PATH=$PATH:/usr/sbin

# net_file SHAPE | FABRIC [OPTION]...: prints an ibsim net file. SHAPE is the value of --sft, and
# anything else goes to `a2a-plan topo`. What is down is left out, unknown ports are numbered,
# and the characters that ibsim reserves become _.
net_file() {
    [[ ! $1 =~ ^[0-9]+(,[0-9]+)+$ ]] || set -- --sft "$@"
    a2a-plan topo "$@" | jq -r '
        walk(if type == "string" then gsub("[#@\"]"; "_") else . end)
        | [(.links[] | select(.up) | [.a, .a_port, .b, .b_port]),
         (.hosts[], .others[]? | select(.up != false) | [.switch, .port, .name, 1])] as $cables
        | (reduce ($cables[] | .[:2], .[2:]) as [$node, $port] ({}; .[$node] = ([.[$node], $port] | max))) as $last
        | (reduce $cables[] as [$a, $a_port, $b, $b_port] ({last: $last, ends: {}};
            ($a_port // .last[$a] + 1) as $from | .last[$a] = ([.last[$a], $from] | max)
            | ($b_port // .last[$b] + 1) as $to | .last[$b] = ([.last[$b], $to] | max)
            | .ends[$a] += [[$from, $b, $to]] | .ends[$b] += [[$to, $a, $from]])) as {$last, $ends}
        | (.switches[] | ["Switch \([$last[.name], 16] | max)", .name]), (.hosts[], .others[]? | ["Hca 1", .name])
        | select($ends[.[1]])
        | "\(.[0]) \"\(.[1])\"", ($ends[.[1]] | sort[] | "[\(.[0])] \"\(.[1])\"[\(.[2])]"), ""'
}

can_simulate() {
    unshare --net true 2>/dev/null
}

# start_simulator NET-FILE: leaves its id in $simulator. No node has a LID yet.
start_simulator() {
    local nodes ports try
    read -r nodes ports < <(awk '/^(Switch|Hca|Ca|Rt)[ \t]/ { nodes++; ports += $2 + 1 } END { print nodes + 1, ports + 1 }' "$1")
    rm -f console ibsim.log
    mkfifo console
    exec {console}<>console
    unshare --net stdbuf -oL ibsim -N "$nodes" -S "$nodes" -P "$ports" -L 49152 -s "$1" <console >ibsim.log 2>&1 3>&- &
    simulator=$!
    started+=("$simulator")
    for ((try = 0; try < 1200; try++)); do
        grep -qs 'simulator ready' ibsim.log && return
        kill -0 "$simulator" 2>/dev/null || break
        sleep 0.05
    done
    tail ibsim.log >&2
    return 1
}

stop_simulator() {
    kill "$simulator"
    wait "$simulator" || true
    exec {console}>&-
}

# ib COMMAND...: runs an InfiniBand tool on the fabric's first node.
ib() {
    OSM_CACHE_DIR=$PWD OSM_TMP_DIR=$PWD nsenter --target "$simulator" --net timeout "${IB_TIMEOUT:-60}" ibsim-run "$@"
}

# opensm_once [OPTION]...: one sweep with the LMC in $lmc. Its log is ./opensm.log, and its tables are
# in ./opensm-lfts.dump. `opensm_once -R ftree` picks an engine.
opensm_once() {
    ib opensm -o -e -l "${lmc:-0}" -D 0x43 -f "$PWD/opensm.log" --dump_files_dir "$PWD" "$@" >/dev/null
}

# start_fabric NET-FILE LMC [OPENSM-OPTION]...: for a test, which is skipped without root.
start_fabric() {
    can_simulate || skip "making a network namespace takes root"
    start_simulator "$1"
    lmc=$2
    opensm_once "${@:3}"
}

has_cables() {
    [ "$(ib ibnetdiscover | a2a-plan topo - 2>/dev/null | jq '.links | length')" = "$1" ]
}

# tell_simulator COMMAND: such as 'Unlink "leaf1"[6]', 'ReLink "leaf1"[6]' or 'Unlink "spine0"'.
tell_simulator() {
    echo "$1" >&"$console"
}

# change COMMAND CABLES-LEFT
change() {
    tell_simulator "$1"
    eventually has_cables "$2"
}

# load_plan PLAN: has OpenSM load the plan's tables.
load_plan() {
    a2a-plan export "$1" --as lft -o lft
    opensm_once -R file -U "$PWD/lft"
    grep 'file tables configured on all switches' opensm.log
    run -1 grep ERR opensm.log
}

# follows_plan PLAN: ibtracert takes each flow's route, port by port. ./planned lists the flows.
follows_plan() {
    a2a-plan export "$1" --as rank | sed 1d | jq -Rr --slurpfile plan "$1" '
        split(",") | select(.[2] != "-1" and .[0] != .[2]) | map(tonumber) as [$from, $phase, $to, $_, $lid]
        | $plan[0].topology as $t
        | reduce $t.links[$plan[0].routes[$plan[$phase + 1].route[$from]][]] as $link
            ({at: $t.hosts[$from].switch, ports: [$t.hosts[$from].adapter_port]};
             if $link.a == .at then {at: $link.b, ports: (.ports + [$link.a_port])}
             else {at: $link.a, ports: (.ports + [$link.b_port])} end)
        | "\($t.hosts[$from].lid) \($lid): \(.ports + [$t.hosts[$to].port] | join(" "))"' >planned
    cut -d: -f1 planned >pairs
    ib ibtracert --ports-file pairs | awk -F'[][]' '/^\[/ { ports = ports " " $2 } /^To/ { print ports; ports = "" }' |
        paste -d: pairs - | diff - planned
}

trace_plan() {
    load_plan "$1"
    follows_plan "$1"
}

# engine_conf [WORD]...: prints the example's opensm.conf, with these event_plugin_options.
engine_conf() {
    sed "s|^event_plugin_options .*|event_plugin_options ${*:-(null)}|" "$ROOT/examples/opensm.conf"
}

# with_engine COMMAND...: becomes the command, such as opensm, with libosm-a2a.so of $BUILD at hand.
# A sanitized plug-in needs its run-time library loaded first. OpenSM's own leaks are not looked for,
# nor the faults of the libraries through which it sends.
with_engine() {
    local preload
    preload="$(ldd "$BUILD/lib/libosm-a2a.so" 2>/dev/null | awk '/libasan/ { print $3 }') $(ibsim-run printenv LD_PRELOAD)"
    printf 'interceptor_via_lib:%s\n' libumad2sim.so libibumad.so libosmvendor.so >asan.supp
    exec nsenter --target "$simulator" --net env LD_PRELOAD="$preload" LD_LIBRARY_PATH="$BUILD/lib" \
        ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0:suppressions=$PWD/asan.supp" \
        OSM_CACHE_DIR="$PWD" OSM_TMP_DIR="$PWD" "$@"
}

# start_opensm [OPTION]...: one that keeps running with ./opensm.conf, looks for changes each second,
# and logs to ./opensm.log. Leaves its id in $opensm.
start_opensm() {
    with_engine opensm -F "$PWD/opensm.conf" -l "${lmc:-0}" -s 1 -d 2 -f "$PWD/opensm.log" "$@" >opensm.out 2>&1 3>&- &
    opensm=$!
    started+=("$opensm")
}

# plan_holds PLAN [OPTION]...: for the fabric as it is now, which is left in ./fabric.
plan_holds() {
    ib ibnetdiscover >fabric 2>/dev/null
    a2a-plan check "$1" fabric --strict "${@:2}" >/dev/null
}

stop_opensm() {
    kill "$opensm"
    finish "$opensm"
    # shellcheck disable=SC2154 # set by finish
    same "$status" 0
}

log_count() {
    grep -cF -- "$1" opensm.log || true
}

is_logged() {
    [ "$(log_count "$1")" -gt "${2:-0}" ]
}

# logs TEXT COMMAND...: runs the command, and waits until the text is logged once more.
logs() {
    local before
    before=$(log_count "$1")
    "${@:2}"
    eventually is_logged "$1" "$before"
}

# A heavy sweep. OpenSM logs SUBNET UP at its end.
sweep() {
    logs 'SUBNET UP' kill -HUP "$opensm"
}

# The switches' tables, as lines of GUID, LID and port.
entries() {
    ib dump_fts -n 2>/dev/null | awk '/^Unicast/ { sub(/.* guid /, ""); guid = $1; next } /^0x/ { print guid, $1, $2 }' | sort
}

# The switches' tables lead from every switch to every LID, over cables that are there. It leaves the
# fabric in ./topology. ibtracert would take minutes for this on a busy machine.
is_connected() {
    ib ibnetdiscover 2>/dev/null | a2a-plan topo - -o topology 2>/dev/null
    same "$(entries | jq -Rnc --slurpfile fabric topology '
        $fabric[0] as $t
        | INDEX(inputs | split(" "); "\(.[0]) \(.[1])") as $entries
        | INDEX($t.switches[]; .name) as $switches
        | INDEX($t.links[] | [.a, .a_port, .b], [.b, .b_port, .a]; "\(.[0]) \(.[1])") as $cables
        | def hex: [(4096, 256, 16, 1) as $unit | (. / $unit | floor) % 16 | "0123456789abcdef"[.:. + 1]] | add;
          def last_port($lid; $hops):
            "\(.) \($entries["\($switches[.].guid) 0x\($lid)"][2] // 255 | tonumber)" as $port
            | if $cables[$port] and $hops > 0 then $cables[$port][2] | last_port($lid; $hops - 1) else $port end;
        [($t | .hosts[], .others[]?, .switches[]) as $to | ($to.lid + range(pow(2; $to.lmc // 0)) | hex) as $lid
         | $t.switches[].name | select(last_port($lid; 20) != "\($to.switch // $to.name) \($to.port // 0)")
         | "\(.) to \($to.name)"]')" '[]'
}

# So it is, and the switches' tables have no credit loop.
is_routed() {
    is_connected
    ib dump_fts -n >tables 2>/dev/null
    same "$(a2a-plan score topology --tables tables --json | jq -c '[.unreachable_pairs, .credit_loop]')" '[0,false]'
}
