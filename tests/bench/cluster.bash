# A state directory and executors of a benchmark's own, for the build in $1.
export LC_ALL=C

BUILD=$(realpath "$1")
PATH=$BUILD/bin:$PATH
work=$(mktemp -d)
export FALCON_DIR=$work/state PARALLEL_HOME=$work
unset FALCON_SWITCH FALCON_DPDK_PORT
executors=()
cd "$work" || exit

stop_executors() {
    [ ${#executors[@]} -eq 0 ] || kill "${executors[@]}" 2>/dev/null || true
    [ ${#executors[@]} -eq 0 ] || wait "${executors[@]}" || true
    executors=()
}
trap 'stop_executors; falcon-swctl stop 2>/dev/null; rm -r "$work"' EXIT

# start_executors COUNT SLOTS [OPTION]...
start_executors() {
    stop_executors
    for _ in $(seq "$1"); do
        falcon-exec --slots "${@:2}" 2>>executors.log &
        executors+=($!)
    done
    for _ in $(seq 100); do
        [ "$(falcon-swctl stats --json | jq .waiting_slots)" -ne $(($1 * $2)) ] || return 0
        sleep 0.1
    done
    echo "the executors did not start" >&2
    return 1
}
