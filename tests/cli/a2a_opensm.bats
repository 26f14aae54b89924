#!/usr/bin/env bats
# The routing engine a2a in a real OpenSM that keeps running, on ibsim.
# shellcheck disable=SC2154 # variables set by common.bash and ibsim.bash

load ../support/common
load ../support/a2a
load ../support/ibsim

# simulate NET-FILE LMC [WORD]...: with an opensm.conf that puts the plan in ./plan.
simulate() {
    can_simulate || skip "making a network namespace takes root"
    [ -e "$BUILD/lib/libosm-a2a.so" ] || skip "OpenSM's headers are not installed"
    unset A2A_PLAN
    start_simulator "$1"
    # shellcheck disable=SC2034 # read by ibsim.bash
    lmc=$2
    engine_conf "a2a-plan=$PWD/plan" "${@:3}" >opensm.conf
}

# start_tree SHAPE LMC [WORD]...: returns once there is a plan.
start_tree() {
    net_file "$1" >net
    simulate net "${@:2}"
    start_opensm
    eventually [ -e plan ]
}

# The flows of a plan, as lines of phase, sender and receiver.
flows() {
    a2a-plan export "$1" --as rank | cut -d, -f1-3 | sort
}

has_plan_for() {
    [ "$(head_of '.topology | [.hosts, [.links[] | select(.up)] | length]' 2>/dev/null)" = "[$1,$2]" ]
}

# settles HOSTS CABLES [CHECK-OPTION]...: the plan comes to be for these, and packets follow it.
settles() {
    eventually has_plan_for "$@" || { tail opensm.log && false; }
    plan_holds plan "${@:3}"
    is_routed
    follows_plan plan
    same "$(wc -l <planned)" $(($1 * ($1 - 1)))
}

# after COMMAND HOSTS CABLES
after() {
    tell_simulator "$1"
    settles "${@:2}"
}

has_no_error() {
    run -1 grep 'a2a: ERR' opensm.log
}

# find_child NAME: leaves in $child the id of OpenSM's child of that name.
find_child() {
    child=$(pgrep -P "$opensm" -x "$1")
}

# The next planner waits for ever, as it reads the old plan from a pipe.
stall_planner() {
    rm -f plan plan.old
    mkfifo plan.old
}

@test "after the next failure, all 992 pairs of a tree are connected" {
    start_tree 2,4,8 0
    same "$(head_of .phases)" 32
    after 'Unlink "leaf1"[6]' 32 31
    same "$(head_of .phases)" 40
    has_no_error
}

@test "on two levels, cables are cut and restored, a spine dies, and hosts join and leave" {
    net_file 2,3,4 --fail h10 >net
    lines 'Hca 1 "h10"' >>net
    simulate net 0
    start_opensm
    settles 11 12
    after 'Link "leaf3"[2] "h10"[1]' 12 12
    same "$(head_of .phases)" 12
    after 'Unlink "leaf1"[5]' 12 11
    after 'Unlink "leaf2"[6]' 12 10
    after 'ReLink "leaf1"[5]' 12 11
    after 'ReLink "leaf2"[6]' 12 12
    same "$(head_of .phases)" 12
    after 'Unlink "spine2"' 12 8
    after 'ReLink "spine2"' 12 12
    same "$(head_of .phases)" 12
    after 'Unlink "h4"' 11 12
    after 'Unlink "leaf2"' 8 9
    after 'ReLink "leaf2"' 11 12
    after 'ReLink "h4"' 12 12
    same "$(head_of .phases)" 12
    same "$(planned .phases topology --tables tables --keep-tables --method shift)" 12
    has_no_error
}

@test "so they are on three levels with LMC 2, where the plan keeps to base LIDs" {
    start_tree 3,2,4 2
    settles 16 32
    entries >whole
    after 'Unlink "mid1"[3]' 16 31
    same "$(cut -d: -f1 planned | awk '$2 % 4' | wc -l)" 0
    after 'Unlink "leaf4"[3]' 16 30
    after 'ReLink "mid1"[3]' 16 31
    after 'ReLink "leaf4"[3]' 16 32
    after 'Unlink "spine0"' 16 28
    after 'Unlink "h5"' 15 28
    after 'ReLink "h5"' 16 28
    after 'ReLink "spine0"' 16 32
    same "$(head_of .phases)" 16
    entries | cmp - whole
    has_no_error
}

@test "the plan's fabric is the one that ibnetdiscover shows, however odd" {
    { sed 's/base port 0/enhanced port 0/' "$ODD.ibnetdiscover" && lines '' rtguid=0x9000 'Rt 1 "gateway"'; } >net
    simulate net 2
    echo 'lmc_esp0 TRUE' >>opensm.conf
    tell_simulator 'Link "S-0000000000001040"[9] "gateway"[1]'
    start_opensm
    settles 14 20
    same "$(head_of .topology)" "$(jq -c . topology)"
    same "$(head_of '[.topology.others[] | select(.name == "gateway") | .service]')" '[true]'
    # Each of 7 switches has an entry for 4 LIDs of 14 hosts, 2 services and 7 switches.
    same "$(entries | wc -l)" $((7 * 4 * (14 + 2 + 7)))
}

@test "a sweep with no change rewrites nothing, and a dead cable little, even across a restart" {
    start_tree 2,8,16 0
    tell_simulator 'Unlink "leaf1"[10]'
    eventually has_plan_for 128 127
    entries >entries.before
    flows plan >flows.before
    before=$(stat -c '%i %y' plan)
    sweep
    sweep
    same "$(stat -c '%i %y' plan)" "$before"
    entries | cmp - entries.before

    stop_opensm
    [ ! -e plan ]
    start_opensm
    eventually has_plan_for 128 127
    entries | cmp - entries.before
    flows plan | cmp - flows.before

    stop_opensm
    change 'Unlink "leaf9"[12]' 126
    start_opensm
    eventually has_plan_for 128 126
    changed=$(entries | comm -23 - entries.before | wc -l)
    moved=$(flows plan | comm -13 - flows.before | grep -vc ',-1$')
    echo "$changed of $(wc -l <entries.before) entries, $moved flows"
    ((changed > 0 && changed * 50 <= $(wc -l <entries.before) && moved * 20 <= 128 * 128))
    has_no_error
}

@test "when the engine crashes, the switches get just ftree's routes, and no plan is left" {
    net_file 2,2,4 >net
    echo '*' >hosts
    echo 'leaf1[4]' >flaky
    simulate net 0 "a2a-hosts=$PWD/hosts" "a2a-failures=$PWD/flaky"
    opensm_once -R ftree
    entries >ftree
    start_opensm
    eventually [ -e plan ]
    run -1 cmp ftree <(entries)

    rm hosts
    mkfifo hosts
    kill -HUP "$opensm"
    eventually find_child a2a-router
    logs 'SUBNET UP' kill -KILL "$child"
    is_logged 'a2a: ERR: the next engine must route: a2a-router was ended by signal 9'
    has "$(grep 'tables configured' opensm.log | tail -n 1)" ftree
    [ ! -e plan ]
    entries | cmp - ftree

    rm hosts
    echo '*' >hosts
    sweep
    settles 8 7 --failures flaky
}

@test "OpenSM gains no memory, descriptor or child from sweep to sweep" {
    start_tree 2,4,8 0
    flap() {
        logs 'the plan is in' tell_simulator 'Unlink "leaf1"[6]'
        logs 'the plan is in' tell_simulator 'ReLink "leaf1"[6]'
    }
    # The engine allocates only in its children, and OpenSM maps their results.
    holds_no_more() {
        [ "$(find "/proc/$opensm/fd/" | wc -l)" -le "$descriptors" ] && ! pgrep -P "$opensm" &&
            [ "$(grep -c memfd:a2a "/proc/$opensm/maps")" = 1 ]
    }
    descriptors=$(find "/proc/$opensm/fd/" | wc -l)
    for _ in 1 2 3 4; do flap; done
    eventually holds_no_more
}

@test "a wrong option is named, ftree routes, and the last run's plan is removed" {
    start_tree 2,2,4 0
    kill -KILL "$opensm"
    finish "$opensm"
    [ -e plan ]
    engine_conf "a2a-plan=$PWD/plan" a2a-host=h1 >opensm.conf
    logs 'SUBNET UP' start_opensm
    is_logged "a2a: ERR: the next engine must route: event_plugin_options has 'a2a-host=h1'; expected"
    is_logged 'ftree tables configured on all switches'
    [ ! -e plan ]
}

@test "there is no plan while another engine routes, or a switch lacks its table" {
    start_tree 2,2,4 0
    tell_simulator 'Error "leaf2" 100 25'
    logs 'a switch has not confirmed its table' tell_simulator 'Unlink "leaf2"[3]'
    [ ! -e plan ]
    tell_simulator 'Error "leaf2" 0'
    settles 8 7
    stop_opensm
    cp plan.old plan
    logs 'a2a: ERR: there is no plan: routing_engine does not name a2a' start_opensm -R minhop
    [ ! -e plan ]
}

@test "rerouting does not wait for the planner, which may be overtaken or die" {
    start_tree 2,2,4 0
    stall_planner
    logs 'SUBNET UP' tell_simulator 'Unlink "leaf1"[3]'
    eventually find_child a2a-planner
    first=$child
    is_routed
    sweep
    find_child a2a-planner
    same "$child" "$first"

    logs 'planning is abandoned' tell_simulator 'Unlink "leaf2"[3]'
    is_gone "$first"
    eventually find_child a2a-planner
    is_routed
    logs 'there is no plan: a2a-planner was ended by signal 9' kill -KILL "$child"
    rm plan.old
    same "$(find . -name 'plan*' ! -name planned)" ''
    sweep
    settles 8 6

    stall_planner
    sweep
    eventually find_child a2a-planner
    kill -KILL "$opensm"
    eventually is_gone "$child"
}

@test "a stored plan that is damaged, or cannot be written, costs no tables" {
    net_file 2,2,4 >net
    simulate net 0
    echo '{"format":"a2a-plan/1"' >plan
    start_opensm
    settles 8 8
    is_logged 'it is not used'
    rm plan
    mkdir plan
    logs 'plan is not a regular file' tell_simulator 'Unlink "leaf2"[3]'
    is_routed
    same "$(log_count 'ftree tables')" 0
    rmdir plan
    sweep
    settles 8 7
}

@test "listed hosts take part, and listed cables are avoided unless a switch needs them" {
    echo 'h[2-5],h0,absent' >hosts
    echo 'leaf1[4]' >flaky
    start_tree 2,2,4 0 "a2a-hosts=$PWD/hosts" "a2a-failures=$PWD/flaky"
    settles 5 7 --failures flaky
    same "$(head_of '[.topology.hosts[0, -1].name]')" '["h2","h0"]'
    guid=$(jq -r '.switches[] | select(.name == "leaf1") | .guid' topology)
    same "$(entries | awk -v guid="$guid" '$1 == guid { print $3 + 0 }' | sort -nu | xargs)" '0 1 2 3'

    lines 'leaf1[3]' 'leaf1[4]' >flaky
    sweep
    is_logged 'leaf1[3] - spine0[2] stays in use'
    settles 5 7 --fail 'leaf1[4]'

    lines spine1 h5 >flaky
    sweep
    eventually is_logged 'planned 4 hosts'
    is_routed

    echo 'leaf1[3] leaf1[4]' >flaky
    sweep
    is_logged 'a2a-failures is ignored'
    settles 5 8

    rm hosts
    logs 'there is no plan: no host takes part' sweep
    [ ! -e plan ]
    is_routed
    same "$(log_count 'ftree tables')" 0
}

@test "slow cables are avoided on request" {
    simulate "$ODD.ibnetdiscover" 0 a2a-fail-slow
    start_opensm
    settles 14 19 --fail-slow
}

lid_of() {
    head_of ".topology | .switches[], .hosts[] | select(.name == \"$1\") | .lid"
}

# trap_logs TEXT COUNT KIND NODE LID [PORT]: ibsim drops the traps of a sender that ends too soon, so
# this is for `eventually`. OpenSM has LID 1.
trap_logs() {
    is_logged "$1" "$2" && return
    SIM_HOST=$4 ib "${PYTHON:-/usr/bin/python3}" "$ROOT/tests/support/send_trap.py" 1 "$3" "${@:5}"
    return 1
}

@test "a host's new name starts a sweep, and a cable that OpenSM finds unhealthy is avoided" {
    start_tree 2,2,4 0
    eventually trap_logs 'a2a: routed' "$(log_count 'a2a: routed')" renamed h3 "$(lid_of h3)"
    eventually trap_logs 'a2a: unhealthy cable: leaf1[4] - spine1[2]' 0 errors leaf1 "$(lid_of leaf1)" 4
    settles 8 7 --fail 'leaf1[4]'
}

@test "hosts without an up-down route get safe tables and a plan" {
    net_file 2,2,4 --fail leaf0:spine0 --fail leaf1:spine1 >net
    simulate net 0
    start_opensm
    settles 8 6
}

@test "OpenSM's cache of routes does not hide a host that leaves or returns" {
    net_file 2,2,4 >net
    simulate net 0
    start_opensm --ucast_cache
    settles 8 8
    after 'Unlink "h5"' 7 8
    after 'ReLink "h5"' 8 8
}

@test "path records and the hop counts for multicast are as with OpenSM's own engine" {
    net_file 3,2,4 --fail leaf1:mid0 >net
    simulate net 0
    opensm_once -R minhop
    mv opensm-lid-matrix.dump minhop
    start_opensm -D 0x43
    eventually [ -e plan ]
    cmp minhop opensm-lid-matrix.dump
    has "$(SIM_HOST=h2 ib saquery --src-to-dst "$(head_of '.topology.hosts | "\(.[2].lid):\(.[15].lid)"' | tr -d \")")" 'PathRecord dump'
}

@test "the plan is where the options, the environment or the dump directory say, for all to read" {
    net_file 2,2,4 >net
    simulate net 0
    umask 077
    (with_engine A2A_PLAN="$PWD/unused" opensm -o -F opensm.conf -f "$PWD/opensm.log")
    engine_conf >opensm.conf
    (with_engine A2A_PLAN="$PWD/new/folder/plan" opensm -o -F opensm.conf -f "$PWD/opensm.log")
    (with_engine opensm --once -F opensm.conf -f "$PWD/opensm.log")
    [ ! -e unused ]
    same "$(stat -c %a plan new new/folder new/folder/plan opensm-a2a-plan.jsonl | xargs)" '644 755 755 644 644'
    plan_holds opensm-a2a-plan.jsonl
    follows_plan opensm-a2a-plan.jsonl
}

# start_second PATH PRIORITY: another OpenSM, on h5, whose files are in ./second.
start_second() {
    mkdir -p second
    cd second || return
    engine_conf "a2a-plan=$1" >opensm.conf
    : >>opensm.log
    SIM_HOST=h5 logs "$3" start_opensm -p "$2"
    cd ..
}

start_master() {
    net_file 2,2,4 >net
    simulate net 0
    start_opensm -p 5
    first=$opensm
    settles 8 8
}

@test "a standby leaves the master's plan alone" {
    start_master
    before=$(stat -c '%i %y' plan)
    start_second "$PWD/plan" 1 'Entering STANDBY'
    stop_opensm
    same "$(stat -c '%i %y' plan)" "$before"
}

@test "a master that hands over withdraws its plan" {
    start_master

    # On ibsim, a master that sweeps just as another OpenSM starts can wait for ever for an answer.
    kill -STOP "$first"
    start_second "$PWD/second/plan" 9 'Setting IS_SM'
    sleep 0.5
    kill -CONT "$first"
    eventually [ ! -e plan ]

    # The new master can also miss the handover there, with or without the engine. So it starts again.
    stop_opensm
    opensm=$first
    stop_opensm
    start_second "$PWD/second/plan" 9 'the plan is in'
    plan_holds second/plan
    follows_plan second/plan
}

@test "the crontab's check is silent while the engine's plan holds" {
    start_tree 2,2,4 0
    command=$(sed -En 's|^#[0-9* ]+/usr/sbin/(ibnetdiscover .*)/var/lib/a2a/plan.jsonl|ib \1plan|p' "$ROOT/examples/crontab")
    same "$(eval "$command" 2>&1 | grep -v ^ibwarn)" ''
    cp plan before
    stop_opensm
    fails 2 'No such file' eval "$command"
    mv before plan
    change 'Unlink "leaf1"[3]' 7
    fails 1 'no longer holds' eval "$command"
}
