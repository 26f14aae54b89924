#!/usr/bin/env bats
# trace-replay live, against a switch on loopback.

load ../support/common
load ../support/sim

@test "live gives sim's summary, and waits as the trace makes it" {
    start_switch
    start_executor 2
    rows job,submit_s,duration_s a,0,0.4 b,0,0.4 c,0.1,0.2 d,0.8,0.1
    trace-replay live t --json >result
    trace-replay sim t --nodes 1 --slots 2 --json >simulated
    same "$(jq -c 'keys - ["late_s", "failed"]' result)" \
        "$(jq -c 'keys - ["total_slots", "fairness", "cross_rack_bytes", "preemption", "energy", "peak_w", "peak_inlet_c",
            "assumed", "asked_for"]' simulated)"
    same "$(jq -c '[.source, .scheduler, .tasks, .failed, .nodes, .slots]' result)" '["live","falcon",4,0,1,2]'
    holds "$(<result) | .wait_s.max >= 0.29 and .makespan_s >= 0.9 and .late_s.max > 0 and .late_s.max <= .wait_s.max"
    has "$(trace-replay live t --speedup 100 --function spin)" 'submitted late'
}

@test "live counts each slot once, though sized tasks have left requests that were replaced" {
    start_switch
    start_executor 2
    rows job,submit_s,duration_s a,0,0.001
    counts_twice() { falcon-submit --cpus 1 --count 3 true && counter_reaches waiting_slots 3; }
    eventually counts_twice
    start_executor 1
    same "$(trace-replay live t --json | jq .slots)" 3
}

@test "live honours dependencies and preferences, and refuses a gang" {
    start_switch
    falcon-swctl set policy=locality node-limit=500 rack-limit=500
    start_executor 2 --node n0
    start_executor 2 --node n1
    rows job,submit_s,duration_s,prefer,after a,0,0.2,n1, b,0,0.01,n0,a c,0,0.01,n1,b
    result=$(trace-replay live t --json)
    holds "$result | .scheduler == \"falcon-locality\" and .locality.node == 1 and .steps_s.depend.max >= 0.21"
    rows job,submit_s,duration_s,cpus a,0,0.01,3
    fails 2 'cannot run a task of several cpus' trace-replay live t
    same "$(trace-replay live t --cpus split --json | jq .tasks)" 3
}

@test "live reports overload, in open loop" {
    start_switch
    start_executor 1
    result=$(trace-replay live --tasks 200 --duration 5ms --load 4 --json 2>warnings)
    holds "$result | .overloaded and .tasks == 200 and .arrivals_per_s > 600 and .wait_s.max > 0.6"
    has "$(<warnings)" overloaded
    same "$(trace-replay live --tasks 50 --duration 1ms --rate 1M --backlog 5 --json | jq .tasks)" 50
}

@test "live says so if there is no switch, or no executor" {
    rows job,submit_s,duration_s a,0,0.01
    fails 3 'no switch is known' trace-replay live t
    start_switch
    fails 3 'queue-timeout' trace-replay live t --queue-timeout 200ms
    fails 2 '--slots needs --nodes' trace-replay live t --slots 2
    fails 2 "'nap' is not sleep or spin" trace-replay live t --function nap
}
