#!/usr/bin/env bats
# The thermal schedulers, on cases worked by hand. tests/unit/sim/placement/thermal_test.c has random ones.

load ../support/common
load ../support/sim

THERMAL=(thermal-outlet thermal-energy thermal-uniform thermal-lp)

# batch COUNT: so many tasks of 10 s, all at once.
batch() {
    { echo job,submit_s,duration_s; seq -f '%g,0,10' "$1"; } >t
}

nodes() {
    logged node t "$@" | jq -r 'join(" ")'
}

@test "thermal-uniform gives each node as many tasks" {
    batch 5
    same "$(nodes --scheduler thermal-uniform --nodes 3)" 'n0 n1 n2 n0 n1'
}

@test "thermal-outlet gives more to the node with the cooler inlet" {
    # A task warms its outlet by 1.875 degrees. n1 starts 2 warmer, and gains 0.75 with each of n0's.
    echo '{"racks":[{"nodes":2}],"recirculation_c_per_w":[[0,0],[0.02,0]]}' >c
    batch 4
    same "$(nodes --scheduler thermal-outlet --cluster c)" 'n0 n0 n1 n0'
}

@test "thermal-energy wakes the fewest nodes, the lowest first, and that takes time" {
    batch 3
    set -- --scheduler thermal-energy --nodes 3 --slots 2
    same "$(nodes "$@")" 'n0 n0 n1'
    # 60 s of 100 + 100 + 5 W, and 10 s of 250 + 175 + 5 W.
    same "$(sim '[.wait_s.mean, .counters.wakes, .energy.computing_j]' t "$@")" '[60,2,16600]'
}

@test "thermal-energy uses a node that is on, and lets it sleep once it is empty" {
    rows job,submit_s,duration_s a,0,100 b,70,1 c,200,1
    same "$(logged start_s t --scheduler thermal-energy)" '[60,70,260]'
}

@test "thermal-energy wakes the node that has the memory" {
    echo '{"racks":[{"nodes":[{"memory_bytes":100},{"memory_bytes":1000}]}]}' >c
    rows job,submit_s,duration_s,memory a,0,500,10 b,100,1,900
    same "$(logged 'node + " \(.start_s | round)"' t --scheduler thermal-energy --cluster c)" '["n0 60","n1 160"]'
}

@test "thermal-lp fills racks evenly, from the top" {
    batch 5
    same "$(nodes --scheduler thermal-lp --nodes 6 --racks 3 --slots 1)" 'n1 n3 n5 n0 n2'
}

@test "thermal-lp leaves out of a pair the node that is best for one task" {
    echo '{"node":{"slots":1,"idle_w":0,"sleep_w":0,"busy_w":100},"racks":[{"nodes":3}],
        "recirculation_c_per_w":[[0.02,0.03,0],[0.02,0,0.03],[0,0,0]]}' >c
    set -- --scheduler thermal-lp --cluster c
    batch 1
    same "$(nodes "$@") $(sim .peak_inlet_c t "$@")" 'n0 17'
    batch 2
    same "$(nodes "$@") $(sim '[.peak_inlet_c, .counters.unproven_batches]' t "$@")" 'n1 n2 [18,0]'
}

@test "tasks start in order, once there are slots and memory for the whole gang" {
    echo '{"node":{"slots":2,"memory_bytes":100,"wake_s":0},"racks":[{"nodes":2}]}' >c
    rows job,submit_s,duration_s,cpus,memory a,0,5,1,90 b,1,2,3,60 c,2,0,1,2 d,3,1,4,200 e,4,1,1,2
    for name in "${THERMAL[@]}"; do
        same "$(logged start_s t --scheduler "$name" --cluster c)" '[0,5,5,7,8]'
    done
}

@test "they use the nodes that a cluster gains, after a warm-up too" {
    rows job,submit_s,duration_s a,0,1000 b,0,1
    for name in "${THERMAL[@]}"; do
        same "$(nodes --scheduler "$name" --nodes 1 --slots 1 --grow-at 100 --grow-to 2 --warmup)" 'n0 n1'
    done
}

@test "over a whole trace, thermal-lp cools with the least of those that keep all nodes on" {
    trace-replay gen --tasks 2000 --rate 1 --duration exp:600s >t
    cooling() { sim .energy.cooling_j t --nodes 40 --racks 4 --load 0.5 --scheduler "$1"; }
    for name in falcon thermal-outlet thermal-uniform; do
        holds "$(cooling thermal-lp) < $(cooling $name)"
    done
}
