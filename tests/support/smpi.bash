# Runs MPI programs in SimGrid's SMPI, for a test or a benchmark that has set $BUILD.

# smpi PLATFORM PROGRAM BYTES...: starts a rank on each host of ./hostfile, and prints the microseconds
# of each exchange. PROGRAM is timer, or timer-a2a, which has liba2a-mpi linked in. MPI's own method is
# $ALLTOALL, or else pairwise exchange, which SMPI calls ring. Only the network takes time, and large
# buffers share their memory.
smpi() {
    A2A_SYSFS=/nonexistent smpirun -platform "$1" -hostfile hostfile -np "$(wc -l <hostfile)" \
        --log=root.thres:warning --cfg=smpi/alltoall:"${ALLTOALL:-ring}" --cfg=smpi/tmpdir:"$PWD" \
        --cfg=smpi/simulate-computation:no --cfg=smpi/auto-shared-malloc-thresh:65536 \
        --cfg=smpi/shared-malloc-blocksize:4194304 "$BUILD/smpi/$2" "${@:3}"
}
