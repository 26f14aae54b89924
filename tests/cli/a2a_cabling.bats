#!/usr/bin/env bats
# Reading cabling plans in the DOT language.

load ../support/common

PLANT=$ROOT/tests/cli/fabrics/plant.dot

topo() {
    a2a-plan topo "${@:2}" 2>/dev/null | jq -c "$1"
}

@test "a plan gives hosts, ports and rates, without the management network" {
    same "$(topo '[.hosts[] | [.name, .switch, .port]]' "$PLANT")" \
        '[["db eth1","rack1",1],["db eth2","rack2",2],["web9","rack2",null],["web10","rack1",2]]'
    same "$(topo '[.links[] | [.a, .a_port, .b, .b_port, .rate_bps]] | sort' "$PLANT")" \
        '[["rack1",49,"core",1,200000000000],["rack1",50,"core",2,200000000000],["rack2",null,"core",null,null]]'
    same "$(topo '[.switches[] | [.name, .level]] | sort' "$PLANT")" '[["core",2],["rack1",1],["rack2",1]]'
    fails 0 "'office' is cabled to the management port" a2a-plan plan "$PLANT" --fail 'rack1[49]' -o plan
    a2a-plan check plan
}

@test "a graph without ports has its hosts where there is one cable, or where it says so" {
    counts='[.hosts, .switches, .links | length]'
    same "$(topo "$counts" - <<<'digraph { {s t} -> {a b}; a -> {x y}; b -> z }')" '[3,4,4]'
    same "$(topo "$counts" - <<<'graph { x -- a -- b -- y; a -- b }')" '[2,2,2]'
    same "$(topo "$counts" - <<<'strict graph { x -- a -- b -- y; b -- a }')" '[2,2,1]'
    same "$(lines graph '{ x [function=host]; x -- {a b}; a -- b }' | topo '[.hosts[].name]' -)" '["x@1","x@2"]'
}

@test "a faulty plan is refused, with its line where the fault has one" {
    while IFS='|' read -r text message; do
        fails 2 "$message" a2a-plan topo - < <(printf '%b\n' "$text")
    done <<'END'
Title\ngraph {\n\nx -- a\ny-1 -- -- a\n}|stdin:5: this is not valid DOT
graph {\nx -- 10g\ny -- a\n}|stdin:2: this is not valid DOT
graph {\nx -- a|this is not valid DOT
graph { x -- a -- y }\ngraph { z -- b }|stdin:2: more follows the end of the graph
graph { x -- a -- y } graph { z -- b }|more follows the end of the graph
graph { x -- a:swp1; y -- a:swp1 }|port 'swp1' of 'a' has two cables
graph { x -- a:swp1 [rate=fast] }|'fast' is no rate
graph { a -- b -- c -- a }|mark the hosts with function="host"
graph { "" -- a -- y }|is empty
END
}

@test "a short graph that stands for 400 million cables is refused" {
    ! grep -q __asan_init "$BUILD/bin/a2a-plan" || skip "a cap on memory does not bind ASan's heap"
    fails 2 'limits of 256 MiB' a2a-plan topo - <<<"graph { {$(seq -f a%g 20000)} -- {$(seq -f b%g 20000)} }"
}

@test "only a plan in DOT needs Graphviz" {
    run -1 grep cgraph < <(ldd "$BUILD/bin/a2a-plan")
    mkdir broken
    touch broken/libcgraph.so.{6,7,8}
    LD_LIBRARY_PATH=$PWD/broken fails 3 'Debian has it in libcgraph6' a2a-plan topo "$PLANT"
}
