#!/bin/bash
# Runs an MPI program that smpicc has built, on the network that `ocs-sched sim --algo packet`
# simulates. Records it as DIR/trace, and prints SMPI's own time in seconds. See ocs-mpi(7).
#
#     record.sh DIR RANKS PROGRAM [ARGUMENT]...
#
# $HOSTS is the number of ports, by default RANKS. $GBPS is their rate, by default 10. Arguments of
# the form --cfg=NAME:VALUE go to SimGrid.
set -euo pipefail

[ $# -ge 3 ] || { echo 'usage: record.sh DIR RANKS PROGRAM [ARGUMENT]...' >&2 && exit 2; }
dir=$1 ranks=$2 program=$(realpath -e -- "$3")
hosts=${HOSTS:-$ranks}
shift 3
mkdir -p -- "$dir"
cd -- "$dir"
rm -f trace_files/*_rank-*.txt

# Each host has a core for every rank, and a link each way to a switch that never blocks.
cat >platform.xml <<END
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="switch" prefix="host" suffix="" radical="0-$((hosts - 1))" speed="1Gf" core="$ranks"
           bw="${GBPS:-10}Gbps" lat="0s" sharing_policy="SPLITDUPLEX"
           loopback_bw="1000TBps" loopback_lat="0s"/>
</platform>
END
seq -f 'host%g' 0 $((hosts - 1)) >hostfile

settings=(
    smpi/host-speed:1Gf smpi/trace-call-location:yes smpi/display-timing:yes
    network/model:CM02 network/crosstraffic:0 network/TCP-gamma:0
    smpi/test:1e-6 smpi/iprobe:1e-6 smpi/grow-injected-times:no smpi/wtime:0
    tracing/smpi/sleeping:yes
    smpi/barrier:ompi_bruck smpi/bcast:binomial_tree smpi/reduce:binomial smpi/allreduce:rab_rdb
    smpi/allgather:NTSLR smpi/allgatherv:mpich_ring smpi/alltoall:ring smpi/alltoallv:ring
    smpi/reduce_scatter:mpich_pair
)
smpirun -np "$ranks" -platform platform.xml -hostfile hostfile -trace-ti -trace-file trace \
    "${settings[@]/#/--cfg=}" "$program" "$@" >log 2>&1 && grep -q 'Simulated time' log &&
    ! grep -q 'Deadlock detected' log || failed=1
if [ -n "${failed:-}" ]; then
    grep -v '/INFO] \(Configuration change\|Switch to\)' log >&2
    exit 1
fi
sed -n 's/.*Simulated time: \([^ ]*\) seconds.*/\1/p' log
