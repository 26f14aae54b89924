#!/bin/bash
# Takes an MPI program from its source in C to its time under each scheduler. It leaves the program,
# its trace and its output in DIR. See ocs-mpi(7).
#
#     schedulers.sh DIR [RANKS [SOURCE [ARGUMENT]...]]
set -euo pipefail

here=$(dirname -- "$0")
dir=${1:?usage: schedulers.sh DIR [RANKS [SOURCE [ARGUMENT]...]]}
ranks=${2:-16}
mkdir -p -- "$dir"

smpicc -O2 "${3:-$here/heat.c}" "$here/record.c" -lm -o "$dir/program"
seconds=$("$here/record.sh" "$dir" "$ranks" "$dir/program" "${@:4}")
echo "SMPI's own time, on a packet switch: $seconds s"
ocs-sched compare --sim --algo packet,scst,scft,fcft,best --rate "${GBPS:-10}G" --night 10us \
    --hosts "${HOSTS:-$ranks}" -- "$dir/trace"
