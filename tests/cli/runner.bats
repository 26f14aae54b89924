#!/usr/bin/env bats
# The test runner keeps the tests away from the rest of the machine.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common
load ../support/hosts

need_namespace() {
    "$ROOT/tests/isolate" --check || skip "this user cannot make a PID namespace"
}

# A bats of its own, which knows nothing of the one that runs this file.
run_tests() {
    env -i PATH="${PATH//"$BATS_LIBEXEC":/}" "${@:2}" "$ROOT/tests/run" "$BUILD" "$1"
}

# write_test BODY: a test file, whose path is left in $file.
write_test() {
    file=$PWD/inner.bats
    lines "@test inner { cd '$PWD'" "$1" '}' >"$file"
}

is_unlocked() {
    flock --nonblock lock true
}

@test "a test cannot see a process from outside, and what it leaves behind is ended" {
    need_namespace
    background sleep 61.5
    write_test 'ps -eo args >seen; exec 9>lock; flock 9; setsid sleep 60 >&- 2>&- 3>&- 4>&- &'
    has "$(run_tests "$file")" '1 passed, 0 failed'
    grep -q inner.bats seen
    run -1 grep 'sleep 61.5' seen
    is_unlocked
}

@test "an isolated command keeps its user, status and input, and its orphans are reaped" {
    need_namespace
    run -7 "$ROOT/tests/isolate" sh -c 'id -u; cat; exit 7' <<<input
    same "$output" "$(lines "$(id -u)" input)"
    "$ROOT/tests/isolate" bash -c 'orphan=$(sleep 0.1 >&- & echo $!)
        for _ in {1..400}; do [ -e "/proc/$orphan" ] || exit 0; sleep 0.05; done; exit 1'
}

@test "a user who is not root is isolated too" {
    [ "$(id -u)" -eq 0 ] || skip "every test does that"
    as_nobody() { setpriv --reuid=nobody --regid=nogroup --clear-groups env -C / bash -c "$(<"$ROOT/tests/isolate")" isolate "$@"; }
    as_nobody --check || skip "users may not make namespaces here"
    same "$(as_nobody sh -c 'id -un; echo $PPID' | xargs)" 'nobody 1'
}

@test "everything in a namespace ends when the runner's time limit kills it" {
    need_namespace
    background "$ROOT/tests/isolate" sh -c 'exec 9>lock; flock 9; setsid sleep 60 & touch begun; wait'
    eventually test -e begun
    kill -KILL "$pid"
    eventually is_unlocked
}

@test "without namespaces the tests still run, and the runner says so" {
    mkdir bin
    lines '#!/bin/sh' 'exit 1' >bin/unshare
    chmod +x bin/unshare
    write_test true
    run -0 run_tests "$file" PATH="$PWD/bin:${PATH//"$BATS_LIBEXEC":/}"
    has "$output" 'cannot make a PID namespace'
    has "$output" '1 passed'
}

@test "a failure is counted once and named at the end, and a part that does not exist is refused" {
    write_test false
    run -1 run_tests "$file"
    has "$output" 'not ok 1 inner'
    same "$(tail -n 2 <<<"$output")" "$(lines "# failed in $file: inner" '0 passed, 1 failed, 0 skipped')"
    fails 2 'there is no tests/nonesuch' run_tests nonesuch
}

@test "only tests that ask for consent name an interface for AF_XDP" {
    cd "$ROOT/tests"
    same "$(grep -rlE 'af_[x]dp[0-9]*,iface|switch af_[x]dp' --include='*.bats' --include='*.bash' .)" ./net/xdp.bats
    same "$(grep -A1 '^@test' net/xdp.bats | grep -cx '    need_consent')" "$(grep -c '^@test' net/xdp.bats)"
}

# Signal 0 only asks whether a process exists.
@test "a test's kill refuses init, everybody, and what is no id" {
    for target in 1 '    1' 01 0 -1 '' null; do
        fails 1 'is no process of this test' kill -0 "$target"
        fails 1 'is no process of this test' kill -s 0 -- "$$" "$target"
    done
    kill -0 "  $$"
    same "$(kill -l 15)" TERM
}

@test "tidying up spares a process that only has the id of one that was started" {
    background sh -c 'sleep 60 & echo $! >new; mv new stranger; wait'
    parent=$pid
    eventually test -e stranger
    started+=("$(<stranger)")
    end_started
    is_gone "$parent"
    run ! is_gone "$(<stranger)"
    kill "$(<stranger)"
}

@test "a command for a host that has gone is not run on the real network" {
    fails 1 'is no host of this test' on "$$" touch ran
    fails 1 'is no host of this test' on '' touch ran
    [ ! -e ran ]
}
