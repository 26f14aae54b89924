#!/usr/bin/env bats
# When tasks are started again, and when a job gives up.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common

@test "--retries starts a failed task again, and prints only its last attempt" {
    flaky='echo >>tries; n=$(wc -l <tries); echo "try $n"; [ $n -ge 3 ]'
    same "$(falcon-submit --retries 5 --json --shell "$flaky" 2>&1 | jq -c '[.attempts, .exit, .stdout]')" '[3,0,"try 3\n"]'
    rm tries
    fails 1 'task 1 failed' falcon-submit --retries 1 --shell "$flaky"
    same "$(printed)" 'try 2'
    fails 1 'task 1 failed' falcon-submit --retries 0 --json false
    same "$(printed | jq .attempts)" 1
}

@test "--timeout sends TERM and then KILL, unless a task has its own" {
    lines '{"shell":"trap \"echo tidied; exit\" TERM; sleep 60 & wait"}' '{"shell":"trap \"\" TERM; sleep 60"}' \
        '{"shell":"sleep 3","timeout_s":60}' >tasks
    fails 1 'timed out' falcon-submit -k -j3 --timeout 2s --json --tasks tasks
    same "$(printed | jq -c '[.signal, .stdout]' | tr -d '\n')" '[15,"tidied\n"][9,""][0,""]'
    fails 2 'above 0' falcon-submit --timeout 0 true
}

@test "--halt soon starts nothing more, and lets the running tasks finish" {
    fails 1 'halted, with 1 of 2 finished' falcon-submit -j2 --halt soon,fail=1 --array 1-100 --shell \
        "$AWAIT touch ran{}; [ {} != 2 ] || { await ran1; exit 1; }; await ran2; sleep 0.5; echo finished"
    same "$(printed) $(echo ran*)" 'finished ran1 ran2'
}

@test "--halt now ends the running tasks" {
    fails 1 '1 ended unfinished' falcon-submit -j2 --halt now,fail=1 --array 1-100 --shell \
        "$AWAIT"' [ {} = 1 ] || { await sleeper; exit 1; }; sleep 60 & echo $! >new; mv new sleeper; wait'
    is_gone "$(cat sleeper)"
}

@test "--halt counts failures, or their share of the job" {
    fails 1 'halted, with 3 of 6' falcon-submit -j1 --halt soon,fail=3 --array 1-50 --shell '[ $(({} % 2)) = 1 ]'
    fails 1 'halted, with 10 of 10' falcon-submit -j1 --halt soon,fail=20% --array 1-50 false
    fails 1 'halted, with 100 of 100' falcon-submit -j1 --halt now,fail=50% false {} < <(yes)
    falcon-submit --halt now,fail=1 --retries 1 --shell 'mkdir once 2>/dev/null && exit 1; true'
    for bad in now 1 now,fail=0 now,fail=101% now,success=1; do fails 2 'is not now or soon' falcon-submit --halt "$bad" true; done
}

@test "--queue-timeout gives up on an empty cluster, and not behind the job's own tasks" {
    start_switch
    fails 3 'no task has got a slot for 0.3 s' falcon-submit --queue-timeout 300ms touch ran
    start_executor 1
    falcon-submit --queue-timeout 1 sleep ::: 1.5 0
    same "$(falcon-submit --queue-timeout 1 --line-buffer head -c 5000000 ::: /dev/zero{,,} | { sleep 2 && wc -c; })" 15000000
    [ ! -e ran ]
}

@test "--unique keeps a run from overlapping the last, however that ends" {
    background falcon-submit --unique ../nightly --shell 'touch begun; sleep 60'
    eventually test -e begun
    fails 3 "'../nightly' is still going, as process $pid" falcon-submit --unique ../nightly touch second
    falcon-submit --unique other true
    [ ! -e second ]
    kill -KILL "$pid"
    finish "$pid"
    falcon-submit --unique ../nightly true
}

@test "a job runs as cron would run it, and prints nothing but its tasks' output" {
    cron() { setsid -w env -i FALCON_DIR="$FALCON_DIR" "$BUILD/bin/falcon-submit" -k --unique job --joblog log --resume "$@" <&- 2>&1; }
    same "$(cron echo ::: a b)" "$(lines a b)"
    start_switch
    start_executor 2
    same "$(cron echo ::: a b c)" c
}
