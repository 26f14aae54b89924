#!/usr/bin/env bats
# Function tasks: built in, from plug-ins, and through libfalcon.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

PLUGIN=$BUILD/tests/cli/plugin.so

# Once an executor knows the job, calls start unclaimed. So FUNCTION comes after some that warm up.
after_warming() {
    jq -nc --args '(range(300) | {function: "noop"}), ($ARGS.positional[] | {function: .})' "$@"
}

@test "built-in functions run with nothing set up" {
    same "$(falcon-submit --function noop --count 20000 --summary --json | jq -c '[.tasks, .failed]')" '[20000,0]'
    for name in spin sleep; do
        same "$(falcon-submit --function "$name:20ms" --json | jq -c '[.function, .argv, .exit, .run_s >= 0.02]')" \
            "[true,[\"$name\",\"20ms\"],0,true]"
    done
    fails 1 "'soon' is not a duration" falcon-submit --function sleep:soon
    same "$(falcon-submit --count 3 -k echo '{#}')" "$(seq 3)"
}

@test "arguments and results arrive byte for byte, through the switch" {
    start_switch
    start_executor 64 --plugin "$PLUGIN"
    seq -f 'a b "%g"' 5000 >values
    falcon-submit -k --function 'echo:{}' <values >out
    cmp out values
    longest=$(printf '\377%.0s' {1..64})
    same "$(falcon-submit --function echo ::: "$longest")" "$longest"
    eventually counter_reaches completed 5001
    same "$(counter malformed)" 0
}

@test "an unknown function and an oversized argument each fail their task by name" {
    start_switch
    start_executor 2 --plugin "$PLUGIN"
    after_warming nosuch "echo:$(printf 'x%.0s' {1..65})" overrun "$(printf 'y%.0s' {1..64})" echo:fine >tasks
    fails 1 "task 301 failed on $(hostname) (could not start, exit 127): falcon-submit --function nosuch" falcon-submit --tasks tasks
    same "$(printed)" fine
    fails 1 '' falcon-submit --json -k --tasks tasks
    same "$(printed | tail -n5 | jq -j '"\(.exit) \(.stderr)"')" "$(lines \
        "127 falcon-exec: there is no function 'nosuch' here; falcon-exec --plugin adds functions" \
        "126 falcon-exec: the argument of 'echo' has 65 bytes, and the limit is 64 unless the function is FALCON_LARGE" \
        '255 overrun: the result is longer than FALCON_RESULT_MAX' \
        "126 falcon-submit: a function's name has 1 to 63 bytes" '0 ')"
    fails 1 '' falcon-submit --summary --json --count 500 --function "noop:$(printf 'x%.0s' {1..65})"
    same "$(printed | jq .failed)" 500
}

@test "bad plug-ins and bad usage are explained" {
    start_switch
    echo text >text.so
    echo 'int x;' | cc -shared -xc - -o empty.so
    fails 2 'cannot load the plug-in ./missing.so: cannot open' falcon-exec --plugin missing.so
    fails 2 'cannot load the plug-in ./text.so' falcon-exec --plugin text.so
    fails 2 'empty.so: not a plug-in' falcon-exec --plugin empty.so
    fails 2 "there is a function 'echo' already" falcon-exec --plugin "$PLUGIN" --plugin "$PLUGIN"
    fails 2 'empty.so: not a plug-in' falcon-submit --local --plugin empty.so --function noop
    fails 2 '--plugin is for a local job' falcon-submit --plugin "$PLUGIN" --function noop
    fails 2 'takes no COMMAND' falcon-submit --function noop true
    fails 2 'takes no values' falcon-submit --function noop --count 2 ::: a
    fails 2 '{} asks for a value' falcon-submit --function 'spin:{}' --count 2
    fails 2 'expected NAME' falcon-submit --function :x
    fails 2 'no "env" or "cwd"' falcon-submit --tasks - <<<'{"function": "noop", "cwd": "/"}'
}

# Keeps an executor running, as a service manager would, and counts its deaths.
supervise() {
    for _ in $(seq 9); do
        falcon-exec --slots 8 --plugin "$PLUGIN" --idle-timeout 2 2>/dev/null && return
        echo died >>deaths
    done
}

crash_among_others() {
    after_warming sleep:20ms sleep:20ms crash echo:{1..20} >tasks
    fails 1 'task 303 failed' falcon-submit --json -k --tasks tasks "$@"
    same "$(printed | jq -sc '[length, (.[] | select(.exit != 0) | .seq, .signal, .attempts)]')" '[323,303,9,2]'
    same "$(printed | jq -j .stdout)" "$(seq 20)"
}

@test "a plug-in that crashes costs one executor, and no task but its own" {
    start_switch
    background supervise 2>/dev/null
    crash_among_others
    finish "$pid"
    same "$(wc -l <deaths)" 1
}

@test "a local job outlives a plug-in that crashes" {
    crash_among_others --plugin "$PLUGIN" -j8
}

@test "a function can be run alone" {
    same "$(falcon-exec --plugin "$PLUGIN" --call echo:6869)" hi
    fails 2 "'' is not a duration" falcon-exec --call spin
    fails 2 'expected a known function' falcon-exec --call echo:6869
}

@test "a program that is slow to call the library loses nothing, and runs nothing twice" {
    start_switch
    start_executor 4 --plugin "$PLUGIN"
    same "$("$BUILD/tests/cli/library_idler")" '40 before the first wait, 40 results, 40 runs'
}

@test "a long function runs once, and again only if its executor is lost" {
    start_switch
    start_executor 1 --plugin "$PLUGIN" --node first
    first=$pid
    after_warming sleep:1.5s "await:$PWD/go" >tasks
    background falcon-submit --json --tasks tasks >out 2>err
    job=$pid
    eventually test -e awaiting
    enqueued=$(counter enqueued)
    sleep 1
    same "$(counter enqueued)" "$enqueued"
    kill -KILL "$first"
    eventually grep -q 'task 302 lost its executor on first' err
    touch go
    background falcon-exec --plugin "$PLUGIN" --node second
    finish "$job"
    same "$(tail -n2 out | jq -r '"\(.node) \(.attempts) \(.exit)"')" "$(lines 'first 1 0' 'second 2 0')"
}

@test "no task waits behind a busy slot while another is free" {
    start_switch
    start_executor 2 --plugin "$PLUGIN"
    start_executor 1 --plugin "$PLUGIN"
    { after_warming "await:$PWD/go" "await:$PWD/go" && after_warming spin:1us; } >tasks
    background falcon-submit --json --tasks tasks >out
    eventually awk 'END { exit NR != 601 }' out
    touch go
    finish "$pid"
    same "$status $(jq -sc '[.[601:][].seq] | sort' out)" '0 [301,302]'
}

@test "retries, timeouts, logs and detached jobs serve functions too" {
    start_switch
    start_executor 2 --plugin "$PLUGIN"
    same "$(after_warming "third-time:$PWD/n" | falcon-submit --retries 5 --json --tasks - | jq 'select(.seq == 301).attempts')" 3
    fails 1 'timed out' falcon-submit --timeout 50ms --function sleep:1h
    eventually counter_is waiting_slots 2
    falcon-submit --joblog log -k --function echo ::: a b
    same "$(falcon-submit --joblog log --resume --function echo ::: a b c)" c
    fails 2 'the input has changed' falcon-submit --joblog log --resume --function echo ::: a x c
    same "$(falcon-submit --wait "$(falcon-submit --detach --json --function echo:z)" | jq -c '[.function, .stdout]')" '[true,"z\n"]'
}

@test "functions end with their job, and one that will not does not hold up its executor's end" {
    start_switch
    start_executor 3 --plugin "$PLUGIN"
    executor=$pid
    after_warming sleep:1h spin:1h "await:$PWD/never" >tasks
    background falcon-submit --tasks tasks
    eventually test -e awaiting
    kill "$pid"
    eventually counter_is waiting_slots 2
    kill -HUP "$executor"
    finish "$executor"
    same "$status" 129
}

@test "a program submits through libfalcon, which exports nothing else" {
    start_switch
    start_executor 1 --plugin "$PLUGIN" --node g --provide gpu
    same "$("$BUILD/tests/cli/library_user" busy-poll=10us retries=1)" "$(lines nothing '11 0 g 6 hello' \
        "12 126 g 106 falcon-exec: the argument of 'echo' has 65 bytes, and the limit is 64 unless the function is FALCON_LARGE" \
        'a priority is from 0 to 3' '13 0 g 6 there' 'task 4 waits, as no free executor has --provide tpu')"
    fails 1 "unknown option 'colour=red'" "$BUILD/tests/cli/library_user" colour=red
    fails 1 'no switch is known' "$BUILD/tests/cli/library_user" dir=elsewhere
    same "$(nm -D --defined-only "$BUILD/lib/libfalcon.so" | awk '$2 == "T" { print $3 }' | xargs)" \
        "$(echo falcon_{close,error,fd,finish,flush,next,notice,open,open_worker,place,room,set_context,slots} \
            falcon_{submit,submit_command,submit_input,worker_errors})"
}

@test "the example counts the primes below ten million" {
    same "$(falcon-submit --plugin "$BUILD/examples/primes.so" -k --function primes ::: 0-1000 1000-2000)" "$(lines 168 135)"
    start_switch
    start_executor 4 --plugin "$BUILD/examples/primes.so"
    same "$("$BUILD/examples/count_primes")" 664579
}

@test "the recording of a call runs nothing" {
    start_switch
    start_executor 4 --plugin "$PLUGIN"
    mkfifo tasks
    background falcon-submit --json --tasks tasks >out 2>/dev/null
    exec 5>tasks
    after_warming >&5
    eventually counter_reaches completed 300
    background falcon-swctl capture -w call.pcap 5>&-
    eventually test -s call.pcap
    echo '{"function": "third-time:'"$BATS_TEST_TMPDIR"'/n"}' >&5
    eventually test -s "$BATS_TEST_TMPDIR/n"
    eventually counter_is waiting_slots 4
    kill "$pid"
    finish "$pid"
    for _ in while-it-lives after-its-end; do
        before=$(counter completed)
        sent=$("$BUILD/tests/net/repeater" call.pcap)
        [ "$sent" -ge 2 ]
        eventually counter_reaches completed $((before + sent))
        same "$(cat "$BATS_TEST_TMPDIR/n")" x
        exec 5>&-
    done
}

@test "a capture shows a call and its result, but not what they hold" {
    start_switch
    start_executor 1 --plugin "$PLUGIN" --node here
    background falcon-swctl capture -w job.pcap
    eventually test -s job.pcap
    # A call that is sent before the executor knows the job, or is given back, is claimed, and its
    # result bypasses the switch. With -j 1 that is one call at a time, and not a whole window.
    same "$(after_warming echo:top-secret | falcon-submit -j1 --priority 2 --tasks -)" top-secret
    kill "$pid"
    finish "$pid"
    falcon-swctl decode job.pcap >lines
    same "$(jq -c 'select(.op == "submit") | [.priority, (.tasks[] | select(.serial == 301).argument_bytes)] | select(.[1])' lines)" '[2,10]'
    [ "$(jq -s 'map(select(.op == "completed").encrypted_results) | add' lines)" -gt 200 ]
    same "$(grep -c secret job.pcap)" 0
}

@test "a pinned executor's tasks are not pinned" {
    start_switch --busy-poll 50us
    cpus=$(taskset -cp $$ | cut -d: -f2)
    cpu=$((${cpus%%[-,]*}))
    start_executor 1 --pin "$cpu" --busy-poll 50us
    same "$(taskset -cp "$pid" | cut -d: -f2)" " $cpu"
    # shellcheck disable=SC2016 # for the task's shell
    same "$(falcon-submit --pin "$cpu" --shell 'taskset -cp $$' | cut -d: -f2)" "$cpus"
    fails 2 'there is no CPU 1000' falcon-exec --pin 1000
    fails 2 'there is no CPU 1000' falcon-submit --pin 1000 true
}

@test "an executor that runs only quick functions is not idle" {
    start_switch
    background falcon-exec --slots 8 --idle-timeout 2
    for _ in $(seq 40); do
        echo '{"function": "noop"}'
        sleep 0.1
    done | falcon-submit --queue-timeout 10 --tasks -
}

@test "a local job runs each function once, though its executor fetches ahead" {
    for _ in $(seq 3); do falcon-submit --plugin "$PLUGIN" -j2 --function mark:marks --count 35; done
    same "$(wc -c <marks)" 105
}
