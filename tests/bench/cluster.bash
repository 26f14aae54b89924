# A state directory and executors of a benchmark's own, for the build in $1.
export LC_ALL=C

BUILD=$(realpath "$1")
PATH=$BUILD/bin:$BUILD/tests/bench:$PATH:/usr/sbin
work=$(mktemp -d)
export FALCON_DIR=$work/state PARALLEL_HOME=$work
unset FALCON_SWITCH FALCON_DPDK_PORT
executors=()
network=()
cd "$work" || exit

end_processes() {
    [ $# -eq 0 ] || kill "$@" 2>/dev/null || true
    [ $# -eq 0 ] || wait "$@" || true
}

# The processes that make up their network end after them, since an executor may have more to send.
stop_executors() {
    end_processes "${executors[@]}"
    end_processes "${network[@]}"
    executors=()
    network=()
}
trap 'stop_executors; falcon-swctl stop 2>/dev/null; rm -r "$work"' EXIT

stop_cluster() {
    stop_executors
    falcon-swctl stop 2>/dev/null
}

# await WHAT COMMAND...: waits up to 10 s for the command to succeed.
await() {
    for _ in $(seq 500); do
        ! "${@:2}" || return 0
        sleep 0.02
    done
    echo "$1 did not start" >&2
    return 1
}

has_waiting_slots() {
    [ "$(falcon-swctl stats --json | jq .waiting_slots)" -eq "$1" ]
}

# start_executors COUNT SLOTS [OPTION]...
start_executors() {
    stop_executors
    for _ in $(seq "$1"); do
        falcon-exec --slots "${@:2}" 2>>executors.log &
        executors+=($!)
    done
    await 'the executors' has_waiting_slots $(($1 * $2))
}
