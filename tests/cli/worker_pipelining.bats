#!/usr/bin/env bats
# Rare tasks among so many short ones that a worker gets several at once.
# shellcheck disable=SC2016,SC2154 # expanded by the workers' shells; variables set by common.bash

load ../support/common
load ../support/jobs
load ../support/workers

# Checks the file `out` of 10,000 tasks, of which every 250th writes its value to stderr.
has_own_stderr() {
    same "$(jq -r 'select(.stdout == .value + "\n") | .value' out | sort -n)" "$(seq 10000)"
    same "$(jq -j 'select(.stderr != "") | .value + " " + .stderr' out | sort -n)" \
        "$(seq 250 250 10000 | sed 's/.*/& &/')"
}

@test "stderr belongs to the task that wrote it" {
    worker '[ $((v % 250)) != 0 ] || echo "$v" >/dev/stderr; echo "$v"'
    falcon-submit -j2 --json --worker --array 1-10000 ./w >out
    has_own_stderr
}

@test "it does so too if the worker reads all that it can" {
    cat >eager.py <<'END'
import os, select
while data := os.read(0, 65536):
    while select.select([0], [], [], 0)[0] and (more := os.read(0, 65536)):
        data += more
    for line in data.splitlines(True):
        if int(line) % 250 == 0:
            os.write(2, line)
    os.write(1, data)
END
    falcon-submit -j2 --json --worker --array 1-10000 python3 eager.py >out
    has_own_stderr
}

@test "no task and no result waits behind a long task" {
    start_switch
    start_executor 2
    # A new worker meets the long task, so no earlier delay has ended its pipelining.
    worker '[ "$v" != 5150 ] || await go; echo "$v"; [ $((v % 100)) != 0 ] || exit'
    background falcon-submit --switch "$address" --worker --array 1-10000 ./w >out
    eventually has_lines out 9999
    touch go
    finish "$pid"
    same "$(sort -n out)" "$(seq 10000)"
}

@test "a crash costs one task, and every task runs once" {
    worker 'echo "$v" >&3; [ $((v % 1000)) != 0 ] || kill -KILL $$; echo "$v"' 'exec 3>>ran'
    fails 1 'killed by signal 9' falcon-submit -j2 -k --worker --array 1-10000 ./w
    same "$(printed)" "$(seq 10000 | grep -v '000$')"
    same "$(sort -n ran)" "$(seq 10000)"
}
