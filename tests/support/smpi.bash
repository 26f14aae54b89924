# Runs MPI programs in SimGrid's SMPI, for a test or a benchmark that has set $BUILD.

# smpi PLATFORM PROGRAM [SMPIRUN-OPTION]... BYTES...: PROGRAM is timer, or timer-a2a, which has
# liba2a-mpi linked in. MPI's own method is pairwise exchange, which SMPI calls ring. Only the
# network takes time, and large buffers share their memory.
smpi() {
    local options=() argument sizes=()
    for argument in "${@:3}"; do
        if [[ $argument =~ ^[0-9]+$ ]]; then sizes+=("$argument"); else options+=("$argument"); fi
    done
    A2A_SYSFS=/nonexistent smpirun -platform "$1" --log=root.thres:warning --cfg=smpi/alltoall:ring \
        --cfg=smpi/simulate-computation:no --cfg=smpi/auto-shared-malloc-thresh:65536 \
        "${options[@]}" "$BUILD/smpi/$2" "${sizes[@]}"
}
