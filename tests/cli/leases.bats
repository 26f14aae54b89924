#!/usr/bin/env bats
# Leases: what is stopped or silent costs time, and no task runs twice at once.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

PLUGIN=$BUILD/tests/cli/plugin.so

# kill_with_messages_unread [guard]: kills an executor, and perhaps its watchdog first.
kill_with_messages_unread() {
    start_switch
    start_executor 1 --node doomed
    doomed=$pid
    background falcon-submit --lease 1h --json --shell "$AWAIT"' mkdir once 2>/dev/null || exit 0; await go; seq 100000; exec sleep 60' >out 2>said
    submitter=$pid
    eventually test -d once
    sleep 0.3
    kill -STOP "$submitter"
    touch go
    sleep 1.2 # for a heartbeat, whose answer comes once the executor is stopped
    kill -STOP "$doomed"
    kill -CONT "$submitter"
    start_executor 1 --node heir
    sleep 0.2
    [ $# = 0 ] || kill -KILL "$(pgrep -P "$doomed" falcon-guard)"
    kill -KILL "$doomed"
    eventually test -s out
    same "$(jq -c '[.attempts, .node]' out)" '[2,"heir"]'
}

@test "a lease of 0, or one that is no time, is refused and nothing runs" {
    for lease in 0 0s 1000d; do
        fails 2 'a lease is above 0' falcon-submit --lease "$lease" touch ran
    done
    fails 2 --lease falcon-submit --lease soon touch ran
    [ ! -e ran ]
}

@test "a stopped executor's task and all its processes are killed before it starts again" {
    start_switch
    start_executor 1 --node hung
    hung=$pid
    cat >task <<'END'
if mkdir once 2>/dev/null; then
    trap '' TERM
    setsid sleep 60 &
    echo "$$ $!" >first
    kill -STOP $PPID
    wait
fi
ps -o stat= -p "$(cat first)" | grep -v Z
echo alone
END
    background falcon-submit --lease 1 --json sh task >out 2>said
    submitter=$pid
    eventually test -s first
    start_executor 1 --node other
    finish "$submitter"
    same "$status $(jq -c '[.attempts, .node, .stdout]' out)" '0 [2,"other","alone\n"]'
    has "$(cat said)" 'lost its executor on hung (it has hung, or is cut off)'
    kill -CONT "$hung"
    eventually counter_reaches waiting_slots 2
}

@test "an executor that is stopped for less than the lease keeps its tasks and their output" {
    start_switch
    start_executor 2
    executor=$pid
    background falcon-submit --lease 4 --count 2 --shell "$AWAIT"' echo >>starts; await stopped; seq 50000' >out 2>said
    eventually has_lines starts 2
    kill -STOP "$executor"
    touch stopped
    sleep 3
    kill -CONT "$executor"
    finish "$pid"
    same "$status $(wc -l <starts) $(wc -l <out) $(cat said)" '0 2 100000 '
}

@test "a quiet task, a suspended submitter and a lagging reader outlast many leases" {
    start_switch
    start_executor 3
    loud='touch $0; sleep 0.5; head -c 30000000 /dev/zero | tr "\0" x'
    background falcon-submit --lease 2 --json sleep 9 >quiet.json
    quiet=$pid
    background sh -c 'falcon-submit --lease 2 --line-buffer sh -c "$0 | fold" lagging | { sleep 9; tr -d "\n" | wc -c; }' "$loud" >lagging.count 2>said
    lagging=$pid
    background falcon-submit --lease 0.2 --json sh -c "$loud" suspended >loud.json
    eventually test -e suspended
    kill -STOP "$pid"
    finish "$quiet"
    kill -CONT "$pid"
    finish "$pid"
    finish "$lagging"
    same "$(jq -c '[.attempts, .exit, (.stdout | length)]' quiet.json loud.json | xargs)" '[1,0,0] [1,0,30000000]'
    same "$(cat lagging.count said)" 30000000
}

@test "a killed executor is noticed long before its lease ends" {
    start_switch
    start_executor 1 --node doomed
    doomed=$pid
    background falcon-submit --lease 1h --json --shell '! mkdir once 2>/dev/null || sleep 60' >out 2>said
    submitter=$pid
    eventually test -d once
    start_executor 1 --node heir
    kill -KILL "$doomed"
    eventually test -s out
    finish "$submitter"
    same "$status $(jq -c '[.attempts, .node]' out)" '0 [2,"heir"]'
}

@test "so is one that is killed with messages unread" {
    kill_with_messages_unread
}

@test "and one that is killed together with its watchdog" {
    kill_with_messages_unread guard
}

@test "a task's children die with an executor and its watchdog, and those of a finished task do not" {
    start_switch
    start_executor 2
    executor=$pid
    falcon-submit --shell 'sleep 30 >/dev/null 2>&1 & echo $! >finished'
    background falcon-submit --shell 'sleep 100 & echo $! >running; wait' 2>said
    eventually test -s running
    guard=$(pgrep -P "$executor" falcon-guard)
    kill -STOP "$executor" "$guard"
    kill -KILL "$executor" "$guard"
    eventually is_gone "$(<running)"
    kill "$(<finished)"
}

@test "an executor whose watchdog is killed finishes its task, and gets a new one" {
    start_switch
    ulimit -Sn 500
    start_executor 1
    executor=$pid
    guard=$(pgrep -P "$executor" falcon-guard)
    background falcon-submit --json --shell "$AWAIT"' touch up; await go' >out
    eventually test -e up
    kill -KILL "$guard"
    eventually grep -q 'falcon-guard has died' "$BATS_TEST_TMPDIR/executors.log"
    touch go
    finish "$pid"
    same "$status $(jq .attempts out) $(falcon-submit echo again)" '0 1 again'
    [ "$(pgrep -P "$executor" falcon-guard)" != "$guard" ]
    settings='cat /proc/self/timerslack_ns; ulimit -Sn'
    same "$(falcon-submit sh -c "$settings")" "$(sh -c "$settings")"
}

@test "an executor drains though a suspended submitter owes it an answer, which costs no attempt" {
    start_switch
    start_executor 1
    executor=$pid
    background falcon-submit --json --at-most-once --array 1-2 --shell "$AWAIT"' touch up{}; await go' >out 2>said
    submitter=$pid
    eventually test -e up1
    kill -STOP "$submitter"
    touch go
    eventually counter_reaches completed 2
    kill "$executor"
    eventually is_gone "$executor"
    background falcon-exec --slots 1
    kill -CONT "$submitter"
    finish "$submitter"
    same "$status $(jq .attempts out | xargs) $(cat said)" '0 1 1 '
}

@test "no function runs twice while executors, the switch and the submitter are stopped in turn" {
    start_switch
    start_executor 8 --plugin "$PLUGIN"
    first=$pid
    start_executor 8 --plugin "$PLUGIN"
    second=$pid
    jq -nc 'range(12000) | {function: "\(if . % 4 == 0 then "quick-" else "" end)note:\(.)"}' >tasks
    background falcon-submit --json --tasks tasks >out 2>said
    eventually has_lines calls 300
    for victim in "$first" "$(switch_pid)" "$second" "$pid"; do
        kill -STOP "$victim"
        sleep 0.6
        kill -CONT "$victim"
        sleep 0.1
    done
    finish "$pid"
    same "$status $(jq .attempts out | uniq -c | xargs) $(cat said)" '0 12000 1 '
    same "$(sort -n calls | cksum)" "$(seq 0 11999 | cksum)"
}

@test "nor when the switch is killed, and after an executor's death attempts counts every run" {
    start_switch
    start_executor 8 --plugin "$PLUGIN"
    doomed=$pid
    start_executor 8 --plugin "$PLUGIN"
    background falcon-submit --json --array 1-20000 --function note >out 2>/dev/null
    eventually has_lines calls 1000
    kill -KILL "$(switch_pid)"
    eventually falcon-swctl start --listen "$address"
    eventually has_lines calls 6000
    same "$(sort calls | uniq -d)" ''
    kill -KILL "$doomed"
    finish "$pid"
    same "$status $(sort -u calls | wc -l)" '0 20000'
    same "$(sort calls | uniq -d | grep -vxFf <(jq 'select(.attempts > 1).seq' out))" ''
}

@test "an executor that is stopped past the lease of a function does not wake to run it further" {
    start_switch
    start_executor 1 --plugin "$PLUGIN" --node hung
    hung=$pid
    background falcon-submit --lease 1 --json --function await:go >out 2>said
    submitter=$pid
    eventually test -e awaiting
    kill -STOP "$hung"
    rm awaiting
    background falcon-exec --slots 1 --plugin "$PLUGIN" --node other
    eventually test -e awaiting
    is_gone "$hung"
    touch go
    finish "$submitter"
    same "$status $(jq -c '[.attempts, .node]' out)" '0 [2,"other"]'
}

@test "a function that times out and will not return is not retried beside itself" {
    start_switch
    start_executor 2 --plugin "$PLUGIN"
    fails 1 '' falcon-submit --json --timeout 0.2 --retries 2 --function await:never
    same "$(printed | jq -c '[.attempts, .exit]')" '[1,143]'
    fails 1 '' falcon-submit --json --timeout 0.05 --retries 2 --function sleep:1h
    same "$(printed | jq -c '[.attempts, .exit]')" '[3,143]'
}

@test "a timeout does not count the time for which a stopped executor left a task's output unread" {
    start_switch
    start_executor 2
    executor=$pid
    background falcon-submit -k --json --timeout 2 --shell "$AWAIT"' echo >>up; await stopped; {}' ::: true >ended.json
    ended=$pid
    background falcon-submit --json --timeout 2 --shell "$AWAIT"' echo >>up; await stopped; seq 300000; sleep 0.5' >held.json
    eventually has_lines up 2
    kill -STOP "$executor"
    touch stopped
    sleep 3
    kill -CONT "$executor"
    finish "$pid"
    finish "$ended"
    same "$(jq -c '[.exit, .error]' ended.json held.json | xargs)" '[0,null] [0,null]'
}

@test "nor the time for which its submitter was suspended, though a hung task still times out" {
    start_switch
    start_executor 2
    background falcon-submit -k --json --timeout 2 --shell "$AWAIT"' echo >>up; await stopped; head -c 20000000 /dev/zero | tr "\0" x; sleep {}' ::: 0 60 >out 2>/dev/null
    eventually has_lines up 2
    kill -STOP "$pid"
    touch stopped
    sleep 3
    kill -CONT "$pid"
    finish "$pid"
    same "$(jq -c '[.exit, (.stdout | length)]' out | xargs)" '[0,20000000] [143,20000000]'
}

@test "suspended submitters give up the slots that they were offered" {
    start_switch
    for _ in $(seq 30); do
        background falcon-submit --count 50 touch late 2>/dev/null
        suspended+=("$pid")
    done
    eventually counter_reaches queued 60
    kill -STOP "${suspended[@]}"
    background falcon-exec --slots 1 2>/dev/null
    same "$(falcon-submit --queue-timeout 15 echo through)" through
    [ ! -e late ]
    kill -CONT "${suspended[@]}"
    for pid in "${suspended[@]}"; do
        finish "$pid"
        same "$status" 0
    done
}
