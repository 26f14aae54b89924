#!/usr/bin/env bats
# Endless, damaged and oddly named input to falcon-submit.
# shellcheck disable=SC2016 # single quotes keep text for the tasks' shells

load ../support/common

within_1_gb() (
    grep -q __asan_init "$BUILD/bin/falcon-submit" || ulimit -v 1000000
    timeout -s KILL 60 falcon-submit "$@"
)

stored_job() {
    rm -rf "$FALCON_DIR/jobs/$1"
    mkdir -p "$FALCON_DIR/jobs"
    cp -r "$ROOT/tests/cli/stored/job-1" "$FALCON_DIR/jobs/$1"
}

@test "a task file that never comes to the end of a task is refused" {
    fails 2 '/dev/zero:1: a NUL byte shows that this is not text' within_1_gb --dry-run --tasks /dev/zero
    fails 2 'longer than the limit of 4 MiB' within_1_gb --dry-run --tasks - < <(tr '\0' x </dev/zero)
    fails 2 'no task ends within the limit of 4 MiB' within_1_gb --dry-run --tasks - < <(yes "$(printf %99s "")")
    fails 2 'no task ends within the limit of 4 MiB' within_1_gb --dry-run --tasks - < <(lines '{' '"argv":[' && yes "\"$(printf %99s "")\",")
    fails 2 'depth' within_1_gb --dry-run --tasks - < <(printf '{"argv":' && head -c 100000 /dev/zero | tr '\0' '[')
    same "$(yes "{\"argv\":[\"$(printf %9999s "")\"]}" | head -n 500 | within_1_gb --dry-run --tasks - | wc -l)" 500
}

@test "a task sets any number of variables" {
    printf '{"argv":["printenv","V30000"],"env":{%s}}' "$(seq -s, -f '"V%g":"x"' 30000)" >tasks
    same "$(falcon-submit --tasks tasks)" x
}

@test "a priority may be written with a point, and no huge number is cut down to one" {
    same "$(falcon-submit --dry-run --tasks - <<<'{"argv":["a"],"priority":3.0}')" a
    for priority in 0.5 256 4294967296 1e300; do
        fails 2 'from 0 to 3' falcon-submit --dry-run --tasks - <<<"{\"argv\":[\"a\"],\"priority\":$priority}"
    done
}

@test "a huge file is neither resumed as a log, nor cut" {
    truncate -s 5G log
    fails 2 'log:1: the line is longer than the limit of 40 MiB' within_1_gb --joblog log --resume true
    same "$(stat -c %s log)" $((5 << 30))
}

@test "a name for --unique that no file can have is bad usage" {
    fails 2 'over the limit of 255 bytes' falcon-submit --unique "$(printf %86s "")" true
}

@test "a job's damaged files are named, and never give another exit status" {
    for change in '.exit = 256' '.exit = 4294967296' '.exit = -1' '.finished = -1' '.failed = 99'; do
        stored_job 1
        jq -c "$change" "$ROOT/tests/cli/stored/job-1/end.json" >"$FALCON_DIR/jobs/1/end.json"
        fails 2 'end.json is damaged' falcon-submit --wait 1
    done
    stored_job 1
    sed -i 's/"umask":[0-9]*/"umask":4294967296/' "$FALCON_DIR/jobs/1/job.json"
    fails 2 'job.json is damaged' falcon-submit --wait 1
    stored_job 1
    : >"$FALCON_DIR/jobs/1/arguments"
    fails 2 'arguments is damaged' falcon-submit --wait 1
    ln -sf /dev/zero "$FALCON_DIR/jobs/1/arguments"
    fails 2 'within the limit of 8 MiB' within_1_gb --wait 1
}

@test "jobs are listed by number, on a line each, and a damaged count does not lose the next" {
    for id in 10 9 100; do stored_job "$id"; done
    sed -i 's/"command":"/&\\u001b\\n/' "$FALCON_DIR/jobs/9/job.json"
    falcon-submit --list >out
    same "$(awk '{ print $1 }' out | xargs)" 'job 9 10 100'
    run -1 grep $'\e' out
    echo 18446744073709551615 >"$FALCON_DIR/jobs/last"
    same "$(falcon-submit --wait "$(falcon-submit --detach echo ran)")" ran
}

@test "no name in a task steers the terminal" {
    fails 2 'unknown key' falcon-submit --tasks - <<<'{"\u001b[2J":1}'
    run -1 grep $'\e' ../stderr
    lines '{"argv":["a\u001b"]}' '{"argv":["true"],"cwd":"\u001b"}' '{"argv":["true"],"require":"\u001b"}' '{"function":"\u001b"}' >tasks
    fails 1 'a?: command not found' falcon-submit --tasks tasks
    same "$(grep -c 'failed on' ../stderr) $(grep -c $'\e' ../stderr)" '4 0'
}

@test "a node has one name, for commands and functions" {
    start_switch
    start_executor 1 --node $'a\tb'
    { lines '{"argv":["true"]}' && yes '{"function":"noop"}' | head -n 20; } | falcon-submit --json --tasks - >out
    same "$(jq -r .node out | sort -u)" 'a?b'
}

@test "the command shown for a task runs that task, whatever its variables and program are called" {
    mkdir lr=0.1
    ln -s "$(command -v printenv)" lr=0.1/printenv
    lines '{"argv":["lr=0.1/printenv","A"],"env":{"A":"$(x);y"}}' '{"argv":["echo","b"],"env":{"-Stouch hit ":""}}' >tasks
    same "$(falcon-submit --dry-run --tasks tasks | sh)" "$(lines '$(x);y' b)"
    [ ! -e hit ]
    falcon-submit --joblog log --tasks tasks
    # Logs may also hold the commands without those guards.
    sed -i "s/env -- /env /; s| /bin/sh -c '[^']*' | |" log
    same "$(falcon-submit --joblog log --resume --tasks tasks; echo $?)" 0
}

@test "--dry-run waits for a stdout that does not block, and reports one that is full" {
    unblocked() { perl -MFcntl -e 'fcntl(STDOUT, F_SETFL, O_NONBLOCK); exec @ARGV' "$@"; }
    # The shell reads a pipe byte by byte, and so falls behind at once.
    unblocked falcon-submit --dry-run --array 1-100 "$(printf %999s "")" | {
        read -r && read -r && read -r && read -r && wc -l
    } >count
    same "$(cat count)" 96
    to_full() { "$@" >/dev/full; }
    fails 3 'No space left' to_full falcon-submit --dry-run --array 1-9223372036854775807 echo
}
