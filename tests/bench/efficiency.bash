# Efficiency against task length. A series is a file with a line for each round and each length, in
# the same order as the bare loop's file. A line has the length in microseconds, and tasks a second.

# at_length LENGTH FILE
at_length() {
    awk -v length_us="$1" '$1 == length_us' "$2"
}

# efficiencies SERIES BARE: prints for each length what it was meant to be, what the bare loop
# measured it to be, and the median ratio of the series' rate to the bare loop's.
efficiencies() {
    local length
    cut -d' ' -f1 "$2" | sort -gu | while read -r length; do
        echo "$length" "$(scaled $((CORES * 1000000)) "$(column 2 <(at_length "$length" "$2"))")" \
            "$(ratio 2 <(at_length "$length" "$1") 2 <(at_length "$length" "$2"))"
    done
}

# metg_row LABEL CURVE [LIMIT]: METG is the length from which efficiency stays at 50% or more. It is
# interpolated on a logarithmic scale of length. Outside the lengths measured, the row gives a bound.
metg_row() {
    local figure unit
    read -r figure unit < <(awk '
        $3 < 0.5 { found = $2 " us or more" }
        $3 >= 0.5 && NR == 1 { found = $2 " us or less" }
        $3 >= 0.5 && NR > 1 && share < 0.5 { found = before * ($2 / before) ^ ((0.5 - share) / ($3 - share)) " us" }
        { before = $2; share = $3 }
        END { print found }' "$2")
    row "$1" "$figure" "$unit" "${3:-}"
}

# curve_heading BARE
curve_heading() {
    efficiencies "$1" "$1" | awk '{ line = line sprintf(" %7.1f", $2) } END { printf "  %-24s%s\n", "length in us", line }'
}

# curve_row PANEL LABEL SERIES BARE: prints the percentages, leaves the efficiencies in SERIES.curve,
# and adds them to the chart.
curve_row() {
    efficiencies "$3" "$4" >"$3.curve"
    awk -v label="$2" '{ line = line sprintf(" %6.1f%%", 100 * $3) } END { printf "  %-24s%s\n", label, line }' "$3.curve"
    awk -v OFS='\t' -v panel="$1" -v label="$2" '{ print panel, label, $2, $3 }' "$3.curve" >>points
    awk '$3 > 1.05 { print "    That beats the bare loop, so something else was using the machine."; exit }' "$3.curve"
}

# The chart has a panel for each table that this run has printed so far.
draw_efficiency() {
    mkdir -p "$BUILD/bench"
    efficiency_chart "Efficiency against task length, on $CORES cores" <points >"$BUILD/bench/efficiency.svg"
    echo "  drawn in $BUILD/bench/efficiency.svg"
}

# steps_for MICROSECONDS: by $steps_per_us.
steps_for() {
    awk -v us="$1" -v rate="$steps_per_us" 'BEGIN { printf "%.0f\n", us * rate }'
}

# calibrate STEPS COMMAND...: the command prints the bare loop's rate for tasks of that many steps.
calibrate() {
    steps_per_us=$(for _ in 1 2 3; do "${@:2}"; done | median | awk -v steps="$1" -v cores="$CORES" '{ print $1 * steps / cores / 1e6 }')
}

# gearman_series FILE THREADS WORKERS CLIENTS BATCH LENGTH...
gearman_series() {
    local length
    start_gearman "$2" "$3"
    for length in "${@:6}"; do
        echo "$length $(gearman_rate "$4" "$5" 0.3 "$(steps_for "$length")")"
    done >>"$1"
}

# shellcheck disable=SC2154 # tune_gearman sets $best and $matched
efficiency() {
    local rounds=${ROUNDS:-3} lengths=(1 2 5 10 20 50 100 200 500) length steps rate
    tune_gearman
    stop_cluster
    echo "Tasks that compute in C: rate as a share of a bare loop's on $CORES cores, median of $rounds rounds"
    calibrate 100000 bare_loop "$CORES" 100000 0.2
    for _ in $(seq "$rounds"); do
        start_cluster "$CORES"
        for length in "${lengths[@]}"; do
            steps=$(steps_for "$length")
            rate=$(bare_loop "$CORES" "$steps" 0.15)
            echo "$length $rate" >>c.bare
            rate=$(call_load rate work "$steps" 2048 0.3)
            echo "$length $rate" >>c.falcon
        done
        gearman_series c.matched "${matched[@]}" "${lengths[@]}"
        [ "${best[1]}" -eq "$CORES" ] || gearman_series c.best "${best[@]}" "${lengths[@]}"
    done
    curve_heading c.bare
    curve_row C 'Falcon, a plug-in' c.falcon c.bare
    curve_row C "Gearman, $CORES workers" c.matched c.bare
    [ ! -e c.best ] || curve_row C "Gearman, ${best[1]} workers" c.best c.bare
    row 'Falcon, with tasks of 100 us' "$(at_length 100 c.falcon.curve | awk '{ print 100 * $3 }')" % +90
    metg_row 'METG of Falcon' c.falcon.curve 5
    metg_row "METG of Gearman, $CORES workers" c.matched.curve
    [ ! -e c.best ] || metg_row "METG of Gearman, ${best[1]} workers" c.best.curve
    draw_efficiency
}
