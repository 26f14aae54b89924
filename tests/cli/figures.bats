#!/usr/bin/env bats
# The examples that rebuild the papers' figures, at their small size.

load ../support/common

# drew NUMBER...: just these figures are in out/, and each is well formed.
drew() {
    same "$(find out -name '*.svg' | sed 's/.*figure-//; s/.svg//' | sort -n | paste -sd ' ')" "$*"
    xmllint --noout out/*.svg
}

# holds NUMBER FILTER: of the array of that figure's results.
holds() {
    jq -se "$2" "out/figure-$1.jsonl"
}

@test "the thesis's figures are drawn, from runs that reach the schedulers' limits" {
    "$ROOT/examples/thesis-figures.sh" --small out
    drew 6 7 8 9a 9b 10 11 12
    holds 8 'map(select(.scheduler == "falcon-server").tasks_per_s / 1.1e6) | min > 0.9 and max < 1.2'
    holds 9a 'map(.source) | unique == ["live", "sim"]'
    holds 9b 'map(.tasks_per_s) | .[0] < 1e6 and .[-1] > 4e6 and .[-1] <= 4.7e6'
    holds 12 'INDEX(.scheduler) | .["falcon-locality"].locality.node > 2 * .falcon.locality.node'
}

@test "ExDe's figures are drawn, and a gain is the bare delay less the other" {
    "$ROOT/examples/exde-figures.sh" --small out
    drew 6 7 8 9 10 11 12a 12b 13
    tail_wait='map(select(.scheduler == "decentralized" and .trace_options.zipf == "0.8"
        and .settings.utilization == 0.8).quartiles.tail.wait_s)'
    same "$(holds 8 "${tail_wait}[0]")" "$(holds 6 "$tail_wait | .[0] - .[1]")"
}

@test "ExDe's figures are drawn from traces in files" {
    for seed in 1 2; do
        trace-replay gen --tasks 300 --duration 100ms --rate 200 --objects 99 --seed $seed >"trace $seed"
    done
    "$ROOT/examples/exde-figures.sh" --small out 'trace 1' 'trace 2'
    grep -q 'trace 2' out/figure-13.svg
}

@test "the thesis's figures are drawn from Google's trace" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip 'FALCON_TEST_DATA is not set'
    "$ROOT/examples/thesis-figures.sh" --small out "$FALCON_TEST_DATA/traces/google2011-task-events.csv.gz"
    holds 10 'all(.tasks == 1466)'
}
