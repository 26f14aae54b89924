#!/usr/bin/env bats
# The examples that run unattended. ssh.bats and slurm.bats have those that start executors.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common

# The detached jobs go first, as no id of theirs is known.
teardown() {
    local job
    for job in $(falcon-submit --list --json 2>/dev/null | jq 'select(.exit == null).id'); do
        falcon-submit --cancel "$job" 2>/dev/null || true
    done
    end_started
}

start_unit() {
    read -ra words < <(sed -n 's|^ExecStart=/usr/local/bin/||p' "$ROOT/examples/$1" | sed s/0.0.0.0:7411/127.0.0.1:0/)
    background "${words[@]}"
}

# cron PATTERN [VARIABLE=VALUE]...: runs the crontab's commands that match, as cron would, and prints
# what it would mail. A bare % ends a command.
cron() {
    local command
    while read -r command; do
        env -i FALCON_DIR="$FALCON_DIR" PATH="$PATH" EXAMPLES="$ROOT/examples" "${@:2}" sh -c "$command" 2>&1 </dev/null 3>&- ||
            echo "exit $?"
    done < <(sed -En 's/^[0-9*/]+( [0-9*]+){4} //p' "$ROOT/examples/crontab" | grep -e "$1" | sed 's/\([^\\]\)%.*/\1/; s/\\%/%/g')
}

states() {
    falcon-submit --list --json | jq -r .state | xargs
}

states_are() {
    [ "$(states)" = "$1" ]
}

# interrupt SIGNAL JOB: signals the submitter, which is the process that has the job's lock open.
interrupt() {
    local holder
    holder=$(find /proc/[0-9]*/fd -lname "$FALCON_DIR/jobs/$2/lock" 2>/dev/null | cut -d/ -f3 | sort -n | head -n 1)
    kill "-$1" "$holder"
    eventually is_gone "$holder"
}

# A job whose one task waits for `go`.
detach() {
    rm -f began
    falcon-submit --detach "$@" --shell "$AWAIT touch began; await go" >/dev/null 3>&-
    eventually test -e began
}

@test "the units' commands make a cluster, which drains at SIGTERM" {
    start_unit falcon-switch.service
    eventually falcon-swctl status
    start_unit falcon-exec.service
    falcon-submit --shell "kill $pid; sleep 0.2"
    finish "$pid"
    same "$status" 143
}

@test "systemd finds no fault in the units" {
    command -v systemd-analyze >/dev/null || skip "systemd-analyze is not installed"
    for unit in "$ROOT"/examples/*.service; do sed "s|/usr/local|$BUILD|" "$unit" >"${unit##*/}"; done
    same "$(XDG_RUNTIME_DIR=$PWD HOME=$PWD systemd-analyze --user verify ./*.service 2>&1 | grep falcon-)" ''
}

@test "the crontab's commands do their work in silence, night after night" {
    mkdir -p logs/directory.log
    for night in one two; do
        echo $night >"logs/it's.log"
        same "$(cron .)" ''
        sleep 1
    done
    has "$(cron .)" 'no tasks'
    same "$(zcat logs/*.gz | xargs) $(wc -l <compress.joblog)" 'one two 3'
}

@test "the installed crontab names the installed examples" {
    DESTDIR=$PWD PREFIX=/opt/f env -C "$ROOT" .ci/install add "$BUILD" 0 falcon-submit
    [ -x "$PWD$(sed -n 's/^EXAMPLES=//p' opt/f/share/falcon-tools/examples/crontab)/continue-jobs.sh" ]
}

@test "after a reboot, jobs and those that wait for them go on, however late their switch is" {
    start_switch
    start_executor 2
    detach --switch "$address"
    falcon-submit --detach --switch "$address" --after 1 touch second 3>&-
    falcon-submit --detach --switch "$address" --after=2 touch third 3>&-
    # A shutdown signals them one by one, and the last sees the others die.
    interrupt KILL 2
    interrupt TERM 1
    falcon-swctl stop
    eventually states_are 'interrupted interrupted aborted'

    same "$(cron continue)" ''
    eventually states_are 'aborted aborted aborted'
    falcon-swctl start --listen "$address"
    touch go
    same "$(cron continue)" ''
    eventually states_are 'succeeded succeeded succeeded'
    ls second third
    same "$(cron continue)$(find "$FALCON_DIR/continued" -type f)" ''
}

@test "a job whose directory is not back is named once, and goes on when it is" {
    mkdir mounted
    (cd mounted && detach)
    interrupt TERM 1
    mv mounted away
    same "$(cron continue)$(cron continue)" ''
    has "$(cron continue)" "job 1 has not got going yet, and will be tried again. falcon-submit: cannot enter"
    same "$(cron continue TRIES=1)" ''
    mv away mounted && touch mounted/go
    same "$(cron continue)" ''
    eventually states_are succeeded
}

@test "a job that cannot go on is given up aloud" {
    detach
    falcon-submit --detach --after 1 true 3>&-
    interrupt KILL 2
    falcon-submit --cancel 1
    same "$(cron continue TRIES=1)" ''
    eventually states_are 'cancelled aborted'
    has "$(cron continue TRIES=1)" 'job 2 is given up'
    same "$(cron continue TRIES=1) $(states)" ' cancelled aborted'
}

@test "jobs of other hosts, and those that no reboot has stopped, are left alone" {
    detach
    interrupt KILL 1
    sed -i 's/"host": *"[^"]*"/"host":"elsewhere"/' "$FALCON_DIR/jobs/1/job.json"
    falcon-submit --detach false 3>&-
    falcon-submit --detach --after 2 true 3>&-
    eventually states_are 'interrupted failed aborted'
    same "$(cron continue) $(states)" ' interrupted failed aborted'
    [ ! -e "$FALCON_DIR/continued" ]
}

@test "a damaged job is named, and the others go on" {
    falcon-submit --wait "$(falcon-submit --detach true 3>&-)"
    detach
    interrupt TERM 2
    echo damaged >"$FALCON_DIR/jobs/1/job.json"
    touch go
    has "$(cron continue)" jobs/1/job.json
    falcon-submit --wait 2
}

@test "checksums.sh fails if it cannot list its directory, and takes any name" {
    fails 1 absent "$ROOT/examples/checksums.sh" absent
    mkdir ./-d && touch ./-d/file && ln -s ./-d link
    for name in -d link; do same "$("$ROOT/examples/checksums.sh" $name | sha256sum -c | grep -c OK)" 1; done
}

@test "cluster.sh leaves nothing behind at a signal" {
    mkdir tmp
    TMPDIR=$PWD/tmp background "$ROOT/examples/cluster.sh" >address
    eventually test -s address
    switch=$(FALCON_DIR=$(echo tmp/tmp.*) switch_pid)
    kill "$pid"
    finish "$pid"
    eventually is_gone "$switch"
    same "$status $(ls tmp)" '1 '
}

@test "a sweep that fails does not leave the last one's report" {
    mkdir out && touch out/report.html
    run ! "$ROOT/examples/spread-sweep.sh" out wait=1s absent --nodes 1
    [ ! -e out/report.html ]
}

@test "replan.sh is silent while its last run goes on, and not if the file system has no locks" {
    mkdir state bin
    same "$(flock state/lock "$ROOT/examples/replan.sh" state 2>&1; echo $?)" 0
    lines '#!/bin/sh' 'echo "flock: 9: Function not implemented" >&2; exit 71' >bin/flock
    chmod +x bin/flock
    PATH=$PWD/bin:$PATH fails 1 'not implemented' "$ROOT/examples/replan.sh" state
}
