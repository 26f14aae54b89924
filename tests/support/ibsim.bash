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
