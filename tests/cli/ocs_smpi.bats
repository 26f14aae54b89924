#!/usr/bin/env bats
# MPI programs that SimGrid records, against its own time for them. The programs compute for stated
# numbers of flops, so all times are exact.

load ../support/common
load ../support/sim

EXAMPLE=$BATS_TEST_DIRNAME/../../examples/mpi

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    smpicc -c "$BATS_TEST_DIRNAME/../support/mpi/patterns.c" "$EXAMPLE/record.c"
    smpicc patterns.o -o plain
    smpicc patterns.o record.o -o marked
}

# agrees SHARE PROGRAM PATTERNS COUNT [SETTING]...: on six ranks, or on $RANKS.
agrees() {
    local own simulated
    own=$("$EXAMPLE/record.sh" . "${RANKS:-6}" "$BATS_FILE_TMPDIR/$2" "${@:3}" \
        --cfg=smpi/simulate-computation:no --cfg=smpi/tmpdir:"$PWD")
    simulated=$(ocs-sched sim trace --algo packet --hosts "${HOSTS:-${RANKS:-6}}" \
        --eager-limit "${EAGER:-0}" --json | jq -e .makespan_s)
    echo "$3: $simulated against $own"
    near "$simulated" "$own" "$1"
}

COLLECTIVES=(Barrier Bcast Reduce Allreduce Scan Exscan Gather Gatherv Scatter Scatterv Allgather
    Allgatherv Alltoall Alltoallv Reduce_scatter Reduce_scatter_block)
BLOCKING=$(IFS=, && echo "${COLLECTIVES[*]}")
IMMEDIATE=$(IFS=, && lower=("${COLLECTIVES[@],}") && echo "${lower[*]/#/I}")

@test "point-to-point programs are within 10% of SMPI, with small and with large messages" {
    for pattern in pipeline halo polling server line; do
        agrees 0.1 plain "$pattern" 2000
        agrees 0.1 plain "$pattern" 20000
    done
}

@test "programs of all collectives are within 10% of SMPI" {
    agrees 0.1 plain "$BLOCKING" 2000
    RANKS=8 agrees 0.1 plain "$BLOCKING" 20000
    agrees 0.1 plain "$IMMEDIATE" 10000
    RANKS=8 agrees 0.1 plain Scan,Scan,Scan,Bcast,Bcast,Bcast 8000
    HOSTS=3 agrees 0.1 plain "halo,$BLOCKING" 10000
}

@test "eager messages are within 10% of SMPI's asynchronous ones" {
    EAGER=64KiB agrees 0.1 plain pipeline,halo,server,Allreduce 2000 --cfg=smpi/async-small-thresh:65536
}

@test "record.c adds sub-communicators and derived datatypes" {
    agrees 0.01 marked grid 10000
    agrees 0.1 marked "halo,line,server,$BLOCKING,$IMMEDIATE" 10000
    "$EXAMPLE/record.sh" . 6 "$BATS_FILE_TMPDIR/plain" grid 10
    fails 2 'record the program with record.c' ocs-sched sim trace
}

@test "record.c adds the shifts and groups of which a plain trace has no sign" {
    record() {
        "$EXAMPLE/record.sh" "$1$2" 4 "$BATS_FILE_TMPDIR/$1" "$2" 100 --cfg=smpi/simulate-computation:no \
            --cfg=smpi/tmpdir:"$PWD" >/dev/null
    }
    record plain shift,pairs && record plain none,Allreduce,none && record marked shift,pairs
    diff <(cat plainshift,pairs/trace_files/*) <(cat plainnone,Allreduce,none/trace_files/*)
    same "$(ocs-sched demand markedshift,pairs/trace 2>&1 | jq -c .bytes)" \
        '[[0,1632,0,0],[816,0,0,0],[0,0,0,1632],[0,0,816,0]]'
}

@test "record.c adds persistent requests" {
    agrees 0.02 marked persistent 10000
    agrees 0.02 marked persistent 2000
}

@test "a trace in one file, and one without locations, is the same program" {
    agrees 0.1 plain halo,Bcast 2000
    ocs-sched demand trace --as flows >expected
    agrees 0.1 plain halo,Bcast 2000 --cfg=tracing/smpi/format/ti-one-file:yes --cfg=smpi/trace-call-location:no
    same "$(wc -l <trace)" 1
    ocs-sched demand trace --as flows | cmp - expected
    ocs-sched demand - --as flows <"$(cat trace)" | cmp - expected
}

@test "the example goes from source to the time under each scheduler" {
    "$EXAMPLE/schedulers.sh" 'a dir' 4 "$EXAMPLE/heat.c" 64 20 >table 2>errors
    same "$(cat errors)" ''
    has "$(cat 'a dir/log')" 'heat: the last change was 1.2'
    same "$(grep -cE '^ *(packet|scst|scft|fcft|best) .*[0-9] [um]?s' table)" 5
    near "$(ocs-sched sim 'a dir/trace' --algo packet --json | jq .makespan_s)" \
        "$(grep -oE '[0-9.e-]+ s$' table | head -1 | cut -d ' ' -f 1)" 0.1
}
