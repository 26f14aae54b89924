# falcon_tasks beside other pools of Python processes. All run on $BENCH_PYTHON, and Ray and Dask
# take part only if it can import them.
BENCH_PYTHON=${BENCH_PYTHON:-${PYTHON:-/usr/bin/python3}}
declare -A POOL_NAMES=([falcon]=falcon_tasks [futures]=ProcessPoolExecutor [imap]=Pool.imap [ray]=Ray [dask]=Dask)

has_module() {
    "$BENCH_PYTHON" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))' "$1"
}

# Leaves in $pools those that are installed. falcon_tasks then finds no switch, and starts its own.
find_pools() {
    stop_cluster
    has_module cloudpickle || { echo "$BENCH_PYTHON lacks cloudpickle; set BENCH_PYTHON to a Python that has it" >&2 && return 1; }
    pools=(falcon futures imap)
    if has_module ray; then pools+=(ray); else echo "  Ray is left out, as $BENCH_PYTHON cannot import it"; fi
    if has_module distributed; then pools+=(dask); else echo "  Dask is left out, as $BENCH_PYTHON cannot import it"; fi
}

# python_load POOL ARGUMENT...: Ray and Dask open ports and look for other hosts, so they get a
# network that has only loopback. Their daemons end with their PID namespace.
python_load() {
    local command=("$BENCH_PYTHON" "$HERE/python_load.py" "$1" "$CORES" "${@:2}")
    case $1 in
    ray | dask)
        TMPDIR=$PWD RAY_USAGE_STATS_ENABLED=0 unshare --map-root-user --net --pid --kill-child --mount-proc \
            sh -c 'ip link set lo up && "$@"' sh "${command[@]}" 2>pool.log || { cat pool.log >&2 && return 1; }
        ;;
    *) PYTHONPATH=$BUILD/python "${command[@]}" ;;
    esac
}

python_calls() {
    local rounds=${ROUNDS:-3} pool
    local -A rate_limits=([futures]=+10 [imap]=+1) time_limits=([ray]=0.1)
    echo "An empty Python function through map, on $CORES workers, median of $rounds rounds"
    find_pools
    for _ in $(seq "$rounds"); do
        for pool in "${pools[@]}"; do python_load "$pool" empty 1 >>"$pool.empty"; done
    done
    for pool in "${pools[@]}"; do
        row "${POOL_NAMES[$pool]}" "$(scaled "$(column 1 "$pool.empty")" 1000)" 'thousand a second'
        [ "$pool" = falcon ] || row '  falcon_tasks as a ratio to it' "$(ratio 1 falcon.empty 1 "$pool.empty")" x "${rate_limits[$pool]:-}"
    done
    echo "The same, one call at a time"
    for pool in "${pools[@]}"; do
        row "${POOL_NAMES[$pool]/imap/apply}, p50" "$(column 2 "$pool.empty")" us
        [ "$pool" = falcon ] || row '  falcon_tasks as a ratio to it' "$(ratio 2 falcon.empty 2 "$pool.empty")" x "${time_limits[$pool]:-}"
        row '  p99' "$(column 3 "$pool.empty")" us
    done
}

python_efficiency() {
    local rounds=${ROUNDS:-3} lengths=(10 30 100 300 1000 3000 10000) length steps=() pool
    echo "Tasks that compute in Python: rate as a share of a bare loop's on $CORES cores, median of $rounds rounds"
    find_pools
    calibrate 1000 python_load bare work 0.2 1000
    for length in "${lengths[@]}"; do steps+=("$(steps_for "$length")"); done
    for _ in $(seq "$rounds"); do
        for pool in bare "${pools[@]}"; do
            python_load "$pool" work 0.25 "${steps[@]}" | paste -d' ' <(printf '%s\n' "${lengths[@]}") - >>"$pool.work"
        done
    done
    curve_heading bare.work
    for pool in "${pools[@]}"; do curve_row Python "${POOL_NAMES[$pool]}" "$pool.work" bare.work; done
    for pool in "${pools[@]}"; do metg_row "METG of ${POOL_NAMES[$pool]}" "$pool.work.curve"; done
    draw_efficiency
}
