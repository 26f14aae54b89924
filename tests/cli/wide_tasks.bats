#!/usr/bin/env bats
# Detached jobs that share a host's cores, when their tasks ask for several.
# shellcheck disable=SC2016,SC2154 # expanded by the tasks' shells; variables set by common.bash

load ../support/common
load ../support/jobs

# Leaves the number of cores that jobs share in $cores.
count_cores() {
    cores=$(nproc)
    [ "$cores" -gt 1 ] || skip 'this needs two processors'
    falcon-submit --cpus "$cores" true || skip 'a quota leaves this test fewer processors than it sees'
}

# submit CPUS OPTION...: each task notes the cpus that it takes and gives back.
submit() {
    falcon-submit --detach --cpus "$1" "${@:2}" --shell 'echo $FALCON_CPUS >>events; sleep 0.05; echo -$FALCON_CPUS >>events'
}

@test "wide and narrow tasks of several jobs never exceed the cores, and all finish" {
    count_cores
    for cpus in "$cores" "$cores" 1 "$cores"; do submit "$cpus" --count 6; done >ids
    while read -r job; do timeout 60 falcon-submit --wait "$job"; done <ids
    same "$(awk '{ now += $1; if (now > most) most = now } END { print most, NR }' events)" "$cores 48"
}

@test "a wide task keeps other jobs waiting, and they say why" {
    count_cores
    falcon-submit --detach -j1 --cpus "$cores" --shell "$AWAIT touch wide; await go"
    eventually test -e wide
    job=$(falcon-submit --detach touch narrow)
    eventually job_has "$job" '.reason | test("cores")' true
    sleep 1
    [ ! -e narrow ]
    touch go
    timeout 20 falcon-submit --wait "$job"
}

@test "an endless job starves no other, whichever of them has the wide tasks" {
    count_cores
    for pair in "1 $cores" "$cores 1" "$cores $cores"; do
        endless=$(submit "${pair% *}" --count 1000000)
        eventually job_has "$endless" '.finished > 0' true
        timeout 30 falcon-submit --wait "$(submit "${pair#* }" --count 3)"
        falcon-submit --cancel "$endless"
    done
}

@test "a suspended job's turn holds up nobody" {
    count_cores
    first=$(falcon-submit --detach -j1 --shell ::: "$AWAIT await go" 'touch second')
    eventually job_has "$first" .running 1
    wide=$(submit "$cores")
    eventually test -s "$FALCON_DIR/hosts/$(uname -n)/cores"
    suspended=$(find /proc/[0-9]*/fd -lname "$FALCON_DIR/jobs/$wide/lock" 2>/dev/null | cut -d/ -f3)
    kill -STOP "$suspended"
    touch go
    eventually test -e second || true
    kill -CONT "$suspended"
    ls second
    timeout 20 falcon-submit --wait "$wide"
}
