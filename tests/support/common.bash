# What the shell tests share. Each test has its own directory and state, and ends what it starts.

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD/bin:$PATH:/usr/sbin

setup() {
    unset FALCON_SWITCH FALCON_DPDK_PORT FALCON_DPDK_SOURCE FALCON_DPDK_ARGS
    export FALCON_DIR=$BATS_TEST_TMPDIR/state
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
    started=()
}

# As the builtin, but it refuses the ids 0, 1 and -1, and any that is no number. Tests read ids from
# files and from ps, and the parent of an orphan is 1. At SIGINT or SIGTERM, init may reboot.
kill() {
    local target targets=("$@")
    case ${1:-} in
    -l) targets=() ;;
    -s | -n) targets=("${@:3}") ;;
    -*) targets=("${@:2}") ;;
    esac
    for target in "${targets[@]}"; do
        [[ $target =~ ^(--|%.*|\ *-?([2-9]|[1-9][0-9]+))$ ]] && continue
        echo "kill: '$target' is no process of this test" >&2
        return 1
    done
    builtin kill "$@"
}

is_own_child() {
    local self=$BASHPID
    grep -qsx "PPid:.$self" "/proc/$1/status"
}

# The shell reaps a child as soon as it ends, so by now its id may be a stranger's.
end_started() {
    local pid
    for pid in "${started[@]}"; do
        is_own_child "$pid" || continue
        kill -KILL "$pid" 2>/dev/null || continue
        wait "$pid" 2>/dev/null || true
    done
    falcon-swctl stop 2>/dev/null || true
}

teardown() {
    end_started
}

# Runs a command in the background, and leaves its id in $pid.
background() {
    "$@" 3>&- <&0 &
    pid=$!
    started+=("$pid")
}

# Waits for a background command, and leaves its exit status in $status.
# shellcheck disable=SC2034 # read by the tests
finish() {
    local other left=()
    status=0
    wait "$1" || status=$?
    for other in "${started[@]}"; do
        [ "$other" = "$1" ] || left+=("$other")
    done
    started=("${left[@]}")
}

# Retries a command for up to 20 seconds.
eventually() {
    local try
    for ((try = 0; try < 400; try++)); do
        "$@" && return
        sleep 0.05
    done
    echo "never held: $*" >&2
    return 1
}

same() {
    [ "$1" = "$2" ] && return
    printf 'got:      %q\nexpected: %q\n' "$1" "$2" >&2
    return 1
}

has() {
    [[ $1 == *"$2"* ]] && return
    printf '%q\nlacks %q\n' "$1" "$2" >&2
    return 1
}

# fails STATUS TEXT COMMAND...: the command exits with STATUS, and has TEXT on stderr.
fails() {
    local got=0
    "${@:3}" >"$BATS_TEST_TMPDIR/stdout" 2>"$BATS_TEST_TMPDIR/stderr" || got=$?
    has "$(cat "$BATS_TEST_TMPDIR/stderr")" "$2" && same "$got" "$1"
}

# What the last `fails` printed on stdout.
printed() {
    cat "$BATS_TEST_TMPDIR/stdout"
}

lines() {
    printf '%s\n' "$@"
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# switch_number COMMAND MEMBER: from falcon-swctl's JSON. Tests poll with this and the next few
# helpers, so they do without jq, which takes five times as long to start as falcon-swctl to run.
switch_number() {
    [[ $(falcon-swctl "$1" --json) =~ \"$2\":([0-9]+)[,}] ]] && echo "${BASH_REMATCH[1]}"
}

counter() {
    switch_number stats "$1"
}

counter_is() {
    [ "$(counter "$1")" = "$2" ]
}

counter_reaches() {
    [ "$(counter "$1")" -ge "$2" ]
}

switch_pid() {
    switch_number status pid
}

# Leaves the switch's address in $address.
start_switch() {
    address=$(falcon-swctl start --listen 127.0.0.1:0 "$@")
    [ -n "$address" ]
}

executor_addresses() {
    falcon-swctl status --json | grep -oP '"address":"\K[^"]*(?=","slots":)' || true
}

# has_joined SLOTS KNOWN-ADDRESSES: the executor $pid announces itself, asks for tasks, and only then
# sleeps. A rise of waiting_slots would not tell, as the counter falls whenever the switch drops a
# request that was replaced, or whose executor is dead.
has_joined() {
    executor_addresses | grep -qFvx "$2" && grep -qs '^State:.S' "/proc/$pid/status" &&
        counter_reaches waiting_slots "$1"
}

# start_executor_by SLOTS COMMAND...: returns once the slots wait. Leaves its id in $pid.
start_executor_by() {
    local known
    known=$(executor_addresses)
    background "${@:2}" 2>>"$BATS_TEST_TMPDIR/executors.log"
    eventually has_joined "$1" "$known"
}

# start_executor SLOTS [OPTION]...
start_executor() {
    start_executor_by "$1" falcon-exec --slots "$@"
}

# A script for a task: waits until the file named by $1 exists, for at most 30 seconds.
# shellcheck disable=SC2016,SC2034 # expanded by the task's shell, in the tests that load this
AWAIT='await() { n=0; until [ -e "$1" ] || [ $((n += 1)) -gt 1500 ]; do sleep 0.02; done; [ -e "$1" ]; };'
