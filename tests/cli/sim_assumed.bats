#!/usr/bin/env bats
# Energy, power and heat are shown only if they were asked for, and are marked if they are assumed.

load ../support/common
load ../support/sim

WATTS='"idle_w":100,"busy_w":300'
ROOM='"supply_c":18,"redline_c":27,"recirculation_c_per_w":[[0,0.01],[0.03,0.01]]'
ALL='["energy.computing_j","energy.cooling_j","energy.total_j","peak_w","peak_inlet_c"]'

# described NODE_KEYS [ROOM_KEYS]: two nodes in the file c, and an hour's task in t.
described() {
    echo "{\"node\":{$1},\"racks\":[{\"nodes\":2}]${2:+,$2}}" >c
    rows job,submit_s,duration_s a,0,3600
}

# topics COMMAND...: the words about energy that it prints, in order of the alphabet.
topics() {
    "$@" >printed || echo failed
    grep -oiE 'assumed|computing|cooling|energy|inlet|power' printed | tr '[:upper:]' '[:lower:]' | sort -u | xargs
}

page_of() {
    trace-replay report "$1" --html page >/dev/null && cat page
}

@test "without such figures or such a scheduler, nothing is printed, and JSON marks its keys" {
    described '"slots":2,"idle_w":null'
    for cluster in --nodes=2 --cluster=c; do
        same "$(topics trace-replay sim t $cluster)" ''
        same "$(topics trace-replay sweep t $cluster --scheduler falcon,quincy -o results)" ''
        same "$(topics page_of results)" ''
        same "$(sim '[.assumed, .asked_for]' t $cluster)" "[$ALL,[]]"
        same "$(trace-replay report results --json | jq -c '.runs[0].assumed')" "$ALL"
    done
    same "$(sim .energy.computing_j t --cluster c)" $((275 * 3600))
}

@test "watts bring energy and power, and the room's figures bring cooling and heat" {
    described "$WATTS"
    same "$(topics trace-replay sim t --cluster c)" 'computing energy power'
    same "$(topics trace-replay sweep t --cluster c --scheduler falcon,quincy -o results)" 'computing power'
    same "$(topics page_of results)" 'computing power'
    same "$(sim .assumed t --cluster c)" '["energy.cooling_j","energy.total_j","peak_inlet_c"]'

    described "$WATTS" "$ROOM"
    same "$(topics trace-replay sim t --cluster c)" 'computing cooling energy inlet power'
    same "$(topics trace-replay sweep t --cluster c --scheduler falcon -o results)" 'computing cooling inlet power'
    same "$(topics page_of results)" 'computing cooling energy inlet power'
    same "$(sim '[.assumed, .asked_for]' t --cluster c)" "[[],$ALL]"
}

@test "a figure is assumed if any default went into it" {
    described '"busy_w":300' "$ROOM"
    same "$(sim .assumed t --cluster c)" "$ALL"
    described "$WATTS" "${ROOM/'"supply_c":18,'/}"
    same "$(sim .assumed t --cluster c)" '["peak_inlet_c"]'
    same "$(trace-replay sim t --cluster c | grep assumed | xargs)" 'peak inlet 20.5 C, from assumed figures'
    described "$WATTS" "${ROOM/'"redline_c":27,'/}"
    same "$(sim .assumed t --cluster c)" '["energy.cooling_j","energy.total_j"]'
    described "$WATTS" '"supply_c":18,"redline_c":27'
    same "$(sim .assumed t --cluster c)" '["energy.cooling_j","energy.total_j","peak_inlet_c"]'

    # Only one of the nodes has its watts, and then each has them from another level.
    echo "{\"racks\":[{\"nodes\":[{$WATTS},\"plain\"]}],$ROOM}" >c
    same "$(sim .assumed t --cluster c)" "$ALL"
    echo "{\"node\":{\"idle_w\":9},\"racks\":[{\"nodes\":[{\"busy_w\":20}]},{\"busy_w\":30,\"nodes\":1}],$ROOM}" >c
    same "$(sim .assumed t --cluster c)" '[]'

    # The power of a sleeping node counts only if one sleeps.
    described "$WATTS" "$ROOM"
    same "$(sim .assumed t --cluster c --scheduler thermal-energy)" "$ALL"
    described "$WATTS"',"sleep_w":1' "$ROOM"
    same "$(sim .assumed t --cluster c --scheduler thermal-energy)" '[]'
}

@test "a scheduler brings the figures that it is about, for those that it is compared with too" {
    described ''
    same "$(topics trace-replay sim t --scheduler muse)" 'assumed computing energy power'
    for name in thermal-{energy,lp,outlet,uniform}; do
        same "$(topics trace-replay sim t --scheduler "$name")" 'assumed computing cooling energy inlet power'
    done
    text=$(trace-replay sweep t --nodes 2 --scheduler falcon,muse -o results | tr -s ' \n' ' ')
    has "$text" 'computing* peak power* falcon 100% 238 Wh 238 W'
    has "$text" '* From assumed figures.'
    has "$(page_of results)" '* From assumed figures.'
    trace-replay sweep t --nodes 2 --scheduler falcon,thermal-lp -o results >/dev/null
    has "$(page_of results)" 'Energy, from assumed figures'
}

@test "a stored result that does not state its basis is judged by its scheduler and its cluster" {
    described "$WATTS"
    stored() {
        trace-replay sim t --json "$@" | jq -c 'del(.assumed, .asked_for)' | trace-replay report -
    }
    same "$(topics stored)" ''
    same "$(topics stored --scheduler muse)" 'assumed computing power'
    same "$(topics stored --cluster c)" 'computing cooling inlet power'
    sim '.assumed = true' t >results
    # shellcheck disable=SC2016 # the message has these quotes
    fails 2 '`assumed` must be a list' trace-replay report results
}

@test "place marks its assumed figures" {
    assumed() {
        trace-replay place - --json "$@" <<<'{"job":"a"}' | jq -c .assumed
    }
    same "$(assumed)" '["power_w","cooling_w","peak_inlet_c"]'
    described "$WATTS"
    same "$(assumed --cluster c)" '["cooling_w","peak_inlet_c"]'
    described "$WATTS" "$ROOM"
    same "$(assumed --cluster c)" '[]'
}
