#!/usr/bin/env bats
# Reading MPI traces, on cases that are worked by hand. At 10G, 1,250 bytes take a microsecond, and
# a message has 16 bytes of envelope. At the default speed, 1,000 flops take a microsecond.

load ../support/common

# trace LINE...: writes the file t.
trace() {
    printf '%s\n' "$@" >t
}

# takes ARGUMENT...: the microseconds on a packet switch.
takes() {
    ocs-sched sim --algo packet --json "${@:-t}" | jq '.makespan_s * 1e9 | round / 1e3'
}

# messages ARGUMENT...: each message of t as SENDER>RECEIVER:BYTES, without the envelope.
messages() {
    ocs-sched demand t --as flows "$@" 2>/dev/null |
        jq -r 'select(.bytes > 0) | "\(.src)>\(.dst):\(.bytes - 16)"' | sort | paste -sd ' '
}

# all RANKS ACTION: each rank does the same.
all() {
    seq -f "%g $2" 0 $(($1 - 1)) >t
}

refused() {
    fails 2 "$1" ocs-sched sim t "${@:2}"
}

@test "a small send returns at once, and only an eager message leaves before its receive" {
    trace '0 compute 2000' '0 send 1 0 12484 6' '0 compute 1000' '1 compute 50000' '1 recv 0 0 12484 6'
    same "$(takes)" 60
    same "$(takes t --buffer-limit 12484)" 61
    same "$(takes t --eager-limit 12485)" 50
    same "$(takes t --host-speed 10Gf)" 15
    sed -i s/send/Ssend/ t
    same "$(takes t --eager-limit 1MB)" 61
    sed -i s/Ssend/bsend/ t
    same "$(takes t --buffer-limit 1)" 60
}

@test "computing overlaps a request until the wait that names it" {
    trace '0 isend 1 1 124984 6' '0 isend 1 2 124984 6' '0 wait 0 1 2' '0 wait 0 1 1' \
        '1 irecv 0 1 124984 6' '1 irecv 0 2 124984 6' '1 compute 30000' '1 wait 0 1 1' \
        '1 sleep 0.00015' '1 wait 0 1 2'
    same "$(takes)" 250
    sed -i 's/1 wait 0 1 1/1 waitall 2/; $d' t
    same "$(takes)" 350
}

@test "the last test of a request has succeeded, unless it cannot have" {
    trace '0 compute 100000' '0 send 1 0 1234 6' \
        '1 irecv 0 0 1234 6' '1 test 0 1 0' '1 compute 50000' '1 test 0 1 0' '1 compute 7000'
    same "$(takes)" 108
    trace '0 recv 1 0 1234 6' '0 send 1 0 1234 6' \
        '1 irecv 0 0 1234 6' '1 test 0 1 0' '1 isend 0 0 1234 6' '1 waitall 2' '1 compute 5000'
    same "$(takes)" 7
    # The test has succeeded if the waitall is for the send alone.
    trace '0 recv 1 0 1234 6' '0 compute 50000' '0 send 1 0 1234 6' \
        '1 irecv 0 0 1234 6' '1 isend 0 0 1234 6' '1 test 0 1 0' '1 compute 5000' '1 waitall 1'
    same "$(takes)" 57
    sed -i 's/waitall 1/waitall 2/' t
    same "$(takes)" 52
    trace '0 irecv 1 0 1 6' '0 test 1 0 0' '0 send 1 0 1 6' '1 recv 0 0 1 6' '1 send 0 0 1 6'
    has "$(ocs-sched demand t 2>&1)" 'nothing waits for 1 receive'
}

@test "waitAny takes the earliest request, and waitall those that can end" {
    trace '0 irecv 1 0 1234 6' '0 irecv 2 0 1234 6' '0 waitAny 2' '0 compute 60000' '0 waitAny 2' \
        '1 compute 50000' '1 send 0 0 1234 6' '2 compute 10000' '2 send 0 0 1234 6'
    same "$(takes)" 71
    trace '0 irecv 1 1 1234 6' '0 irecv 1 0 1234 6' '0 waitall 1' '0 send 1 0 1234 6' '0 waitall 1' \
        '1 send 0 0 1234 6' '1 recv 0 0 1234 6' '1 send 0 1 1234 6'
    same "$(takes)" 3
}

@test "a receive from any source takes the earliest message that no other needs" {
    local senders=('1 compute 50000' '1 send 0 5 1234 6' '2 compute 10000' '2 send 0 6 1234 6')
    trace '0 recv -333 -444 1234 6' '0 compute 60000' '0 recv -333 -444 1234 6' "${senders[@]}"
    same "$(takes)" 72
    trace '0 recv -333 -444 1234 6' '0 compute 60000' '0 recv 2 6 1234 6' "${senders[@]}"
    same "$(takes)" 112
    # The receive that names the sender comes second, and so gets its second message.
    trace '0 irecv -333 0 100 6' '0 recv 1 0 10 6' '0 wait -333 0 0' '1 send 0 0 100 6' '1 send 0 0 10 6'
    same "$(messages)" '1>0:10 1>0:100'
}

@test "MPI_PROC_NULL sends and receives nothing" {
    trace '0 irecv -333 1 9 6' '0 isend -333 1 9 -1' '0 wait -333 0 1' '0 wait 0 -333 1' \
        '0 irecv -333 2 9 6' '0 wait -333 0 2' '1 send -333 0 9 6' '1 send 0 2 9 6'
    same "$(messages)" '1>0:9'
    sed -i '1,4s/ 1\b/ 2/' t
    refused 'rank 0, line 1: too few messages come for the receives from any rank'
}

@test "sendRecv has no tags, and goes with its like or with plain calls" {
    trace '0 isend 1 4 500 6' '0 sendRecv 1 1 2 1 0 1' '0 wait 0 1 4' '1 sendRecv 2 0 1 0 1 0' '1 recv 0 4 500 6'
    same "$(messages)" '0>1:500 0>1:8 1>0:8'
    trace '0 sendRecv 3 1 2 1 6 6' '1 recv 0 7 3 6' '1 send 0 8 2 6'
    same "$(messages)" '0>1:3 1>0:2'
}

@test "collectives become the messages of their algorithms" {
    all 5 'bcast 10 1 1'
    same "$(messages)" '1>0:40 1>2:40 1>3:40 3>4:40'
    all 4 'reduce 1 0 0 0'
    same "$(messages)" '1>0:8 2>0:8 3>2:8'
    all 3 'allreduce 1 0 0'
    same "$(messages)" '0>1:8 1>0:8 1>2:8 2>1:8'
    all 4 'allreduce 4000 0 6'
    same "$(messages | grep -o '\b0>[0-9:]*' | xargs)" '0>1:2000 0>1:2000 0>2:1000 0>2:1000'
    all 3 'allgatherv 0 1 2 3 6 6'
    same "$(messages)" '0>1:1 0>1:3 1>2:1 1>2:2 2>0:2 2>0:3'
    all 3 'allgather 1 1 6 6'
    same "$(messages)" '0>1:1 0>1:1 1>2:1 1>2:1 2>0:1 2>0:1'
    all 3 barrier
    same "$(messages)" '0>1:0 0>2:0 1>0:0 1>2:0 2>0:0 2>1:0'
    trace '0 alltoallv 7 0 7 0 0 0 6 6' '1 alltoallv 0 0 0 7 7 0 6 6'
    same "$(messages)" '0>1:7'
    all 2 'reducescatter 0 0 0 1'
    same "$(messages)" '0>1:12 1>0:12'
}

@test "a collective on a sub-communicator needs a mark" {
    trace '0 allreduce 1 0 0' '1 allreduce 1 0 0' '2 compute 1'
    refused 'rank 0, line 1: rank 2 never joins this allreduce; if it is on a sub-communicator'
    trace '0 bcast 1 0 0' '1 bcast 2 0 0'
    refused "rank 1, line 2: bcast of 16 bytes with root 0 does not match rank 0's bcast of 8 bytes"
    all 4 'allgatherv 1 1 1 0 0'
    refused 'rank 0, line 1: allgatherv lists 2 ranks of 4'
    all 4 'bcast 1 0 0'
    has "$(ocs-sched demand t 2>&1)" 'took 1 collective to be among all 4 ranks'
    for rank in 0 1 2 3; do
        printf '%s\n' "$rank location ocs:24:24:$((rank % 2 + 2)),$((rank % 2)) 0" "$rank bcast 1 0 -1"
    done >t
    same "$(messages)" '2>0:24 3>1:24'
    same "$(ocs-sched demand t 2>&1 >/dev/null)" ''
}

@test "ranks are dealt to ports" {
    trace '0 send 1 0 1 6' '1 recv 0 0 1 6' '1 send 2 0 2 6' '2 recv 1 0 2 6' '2 send 3 0 3 6' '3 recv 2 0 3 6'
    same "$(messages --hosts 3)" '0>1:1 1>2:2 2>0:3'
    same "$(messages --ranks-per-host 2)" '0>0:1 0>1:2 1>1:3'
    printf 'src,dst,bytes\n0,1,5\n' >t
    refused 'are for an MPI trace, and this is a flow list' --hosts 2
}

@test "what does not match, or deadlocks, is named by rank and line" {
    trace '0 compute 1' '0 send 1 3 8 6' '1 compute 1'
    refused 't: rank 0, line 2: no receive matches this send to rank 1 with tag 3'
    trace '0 recv 1 0 8 6' '1 recv 2 4 8 6' '1 send 0 0 8 6' '2 send 1 3 8 6'
    refused 'rank 1, line 2: no send matches this receive from rank 2 with tag 4'
    trace '0 send 1 0 9 6' '1 recv 0 0 1 0'
    refused 'rank 1, line 2: it receives 8 bytes, but rank 0 sends 9, at its line 1'
    trace '0 send 1 0 1e5 6' '0 recv 1 0 1e5 6' '1 send 0 0 1e5 6' '1 recv 0 0 1e5 6'
    refused 'rank 0, line 1: deadlock: this send to rank 1 with tag 0 never ends; rank 1 waits for it in turn, at line 3'
    same "$(takes t --eager-limit 1MB)" 80.013
    trace '0 barrier' '0 send 1 0 1 6' '1 recv 0 0 1 6' '1 barrier'
    refused "rank 0, line 1: deadlock: this collective's receive from rank 1"
    trace '0 compute 1' '0 wait 0 0 1'
    refused 'rank 0, line 2: no request with this sender, receiver and tag is open'
}

@test "a damaged trace, or one that lacks what a replay needs, is refused" {
    local line message
    while IFS='|' read -r line message; do
        trace '0 init' "$line" '0 finalize'
        refused "$message"
    done <<'END'
0 send 0 0|rank 0, line 2: send takes RANK TAG COUNT [TYPE]
0 send 0 0 -1 6|'-1' is not a count
0 send 0 0 1 60|'60' is not a datatype
0 send 0 0 1 -1|does not write the size of a derived datatype
0 send 0 0 1e15 0|larger than the limit of 10^15 bytes
0 send 1 0 1 0|the trace has no rank 1
2 compute 1|the trace has no rank 1
4096 compute 1|more ranks than the limit of 4096
0 compute nan|'nan' is not a number from 0
0 compute 1e30|over 30 years
0 bcast 1 1 0|the root 1 is not among 1 ranks
0 alltoallv 9 1 9 1 0 0|MPI_Alltoallw
0 Startall|persistent request, of which SimGrid writes too little; record the program
0 Put 0 0 1 0|one-sided
0 init|starts a second time
compute|t:2: a line of an MPI trace starts with a rank and an action
END
    trace '0 init' '0 compute 5'
    refused 'rank 0, line 2: the trace ends without finalize'
}

@test "a deadlock or a mismatch that may be the trace's fault says how to record" {
    trace '0 recv 1 0 1 6' '0 barrier' '1 barrier' '1 send 0 0 1 6'
    refused 'leaves out the communicator of a collective, so record the program'
    sed -i '1i 0 location ocs:1:1:all 0' t
    refused deadlock
    same "$(ocs-sched sim t 2>&1 | grep -c record.c)" 0
    trace '0 scatterv 1 2 1 0 6 6' '1 scatterv 0 0 1 0 6 6'
    refused 'sends 2, at its line 1; SimGrid leaves out the communicator'
    trace '0 sendRecv 1 1 1 1 6 6' '0 barrier' '1 barrier' '1 sendRecv 1 0 1 0 6 6'
    refused 'so record the program'
}

@test "an index finds its files after a move, and never the original's from a copy" {
    mkdir -p old/t_files
    printf '0 init\n0 send 1 0 1234 6\n0 finalize\n' >old/t_files/1.5_rank-1.txt
    printf '1 init\r\n1 recv 0 0 1234 6\r\n1 finalize' | gzip >old/t_files/1.5_rank-2.txt
    printf '%s\n' "$PWD"/old/t_files/* >old/t
    cp -r old new
    sed -i '1a 0 compute 4000' new/t_files/*-1.txt
    same "$(takes old/t) $(takes new/t) $(takes new/t --from mpi)" '1 5 5'
    rm -r old
    mv new/t new/run
    mv new/t_files new/run_files
    same "$(takes new/run)" 5
    fails 2 'the trace has no rank 1; give the index' ocs-sched sim new/run_files/*-1.txt
    rm new/run_files/*-2.txt
    fails 2 "new/run:2: the rank's file" ocs-sched sim new/run
}

@test "the paper's figures are drawn for a trace" {
    trace '0 send 2 0 1e6 6' '1 compute 1' '2 recv 0 0 1e6 6' '3 compute 1'
    "$ROOT/examples/optical-figures.sh" --small out t --hosts 3 --window 64KiB
    same "$(jq -c '[.ports, .results[-1].window_bytes]' out/figure-1[45].json | uniq)" '[3,65536]'
}
