# Gearman, the peer of function tasks and workers. Load it after cluster.bash.

is_listening() {
    [ -n "$(ss -Hltn "sport = $1")" ]
}

# start_gearman THREADS WORKERS: leaves its port in $port. stop_cluster ends it.
start_gearman() {
    stop_cluster
    port=$(peer_load port)
    gearmand --listen 127.0.0.1 --port "$port" --threads "$1" --log-file stderr --pid-file gearmand.pid --verbose FATAL &
    executors=($!)
    await gearmand is_listening "$port"
    for _ in $(seq "$2"); do
        peer_load worker "$port" &
        executors+=($!)
    done
}

# gearman_rate CLIENTS BATCH SECONDS [STEPS]: each client waits for its batch, so several keep more
# in flight. The time runs from the first client's start to the last one's end.
gearman_rate() {
    seq "$1" | xargs -P "$1" -I{} peer_load rate "$port" "${@:2}" | awk '
        NR == 1 || $2 < start { start = $2 }
        $3 > end { end = $3 }
        { count += $1 }
        END { printf "%.0f\n", count / (end - start) }'
}

# Leaves in $best the threads, workers, clients and batch with which Gearman is fastest, and in
# $matched the fastest that have a worker for each core. It searches once in a run.
# shellcheck disable=SC2034 # the tables use both
tune_gearman() {
    local threads workers clients batch
    [ ! -e settings ] || return 0
    for threads in 0 2; do
        for workers in $(printf '%s\n' "$CORES" 8 32 128 | sort -nu); do
            start_gearman "$threads" "$workers"
            for clients in 1 4; do
                for batch in 50 500; do
                    echo "$(gearman_rate "$clients" "$batch" 0.7) $threads $workers $clients $batch"
                done
            done
        done
    done >settings
    read -ra best < <(sort -rn settings | cut -d' ' -f2-)
    read -ra matched < <(sort -rn settings | awk -v cores="$CORES" '$3 == cores { print $2, $3, $4, $5 }')
}

# describe_gearman THREADS WORKERS CLIENTS BATCH
describe_gearman() {
    echo "$1 threads, $2 workers, and $3 clients with batches of $4"
}
