# A real Slurm for a file's tests, with the nodes n1 and n2, each of two cpus and two mock GPUs. Load it
# after common.bash and hosts.bash.
#
# srun listens on every address, so all runs in a network namespace that has only loopback. The
# daemons see neither the machine's cgroups nor its /run.
# shellcheck disable=SC2154 # $pid is set by common.bash

why_no_slurm() {
    local program
    for program in munged slurmctld slurmd sbatch; do
        command -v "$program" >/dev/null || { echo "$program is not installed" && return; }
    done
    { [ "$EUID" = 0 ] && unshare --net --mount true && mknod "$BATS_FILE_TMPDIR/device" c 1 3; } 2>/dev/null ||
        echo "a private Slurm takes root"
}

# With WaitTime and KillOnBadExit, a step ends when its first process does, as at a strict site.
slurm_conf() {
    cat <<END
WaitTime=1
KillOnBadExit=1
KillWait=10
ClusterName=falcon
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=7001
SlurmUser=root
AuthInfo=socket=$CLUSTER/munge.socket
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool-%n
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/%n.pid
SlurmctldLogFile=$CLUSTER/slurmctld.log
SlurmdLogFile=$CLUSTER/%n.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=DEFAULT Sockets=1 CoresPerSocket=2 RealMemory=1000 Gres=gpu:2
NodeName=n1 NodeHostname=n1 NodeAddr=127.0.0.1 Port=7002
NodeName=n2 NodeHostname=n2 NodeAddr=127.0.0.1 Port=7003
PartitionName=all Nodes=n1,n2 Default=YES
END
}

# slurm COMMAND...: runs it in the cluster's network.
slurm() {
    on "$CLUSTER_NETWORK" "$@"
}

# slurm_background COMMAND...: as `background`, in the cluster's network.
slurm_background() {
    background nsenter --target "$CLUSTER_NETWORK" --net -- "$@"
}

start_daemon() {
    # shellcheck disable=SC2016 # for the inner shell
    slurm_background unshare --mount sh -ec '
        mount -n -t tmpfs run /run
        [ ! -d /sys/fs/cgroup ] || mount -n -t tmpfs -o ro cgroup /sys/fs/cgroup
        exec "$@"' daemon "$@" </dev/null >>"$CLUSTER/daemons.log" 2>&1
}

nodes_are_idle() {
    [ "$(slurm sinfo -h -o '%D %t')" = '2 idle' ]
}

queue_is_empty() {
    local jobs
    jobs=$(slurm squeue -h) && [ -z "$jobs" ]
}

setup_file() {
    started=()
    NO_SLURM=$(why_no_slurm)
    export NO_SLURM
    [ -z "$NO_SLURM" ] || return 0
    # The tests may themselves run in a job of another cluster.
    unset "${!SLURM@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SQUEUE_@}" "${!SINFO_@}" "${!SCANCEL_@}" CUDA_VISIBLE_DEVICES
    export CLUSTER=$BATS_FILE_TMPDIR SLURM_CONF=$BATS_FILE_TMPDIR/slurm.conf
    background unshare --net sleep 900 </dev/null >/dev/null 2>&1
    eventually has_own_network "$pid"
    export CLUSTER_NETWORK=$pid
    slurm ip link set lo up
    slurm ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, glibc finds no address for Slurm

    slurm_conf >"$SLURM_CONF"
    for gpu in 0 1; do mknod "$CLUSTER/gpu$gpu" c 1 3; done
    echo "Name=gpu File=$CLUSTER/gpu[0-1] Flags=nvidia_gpu_env" >"$CLUSTER/gres.conf"
    echo CgroupPlugin=cgroup/v1 >"$CLUSTER/cgroup.conf" # which does nothing unless a plug-in asks it to
    mkdir "$CLUSTER"/{state,spool-n1,spool-n2}
    (umask 077 && head -c 128 /dev/urandom >"$CLUSTER/munge.key")
    start_daemon munged --foreground --force --key-file "$CLUSTER/munge.key" --socket "$CLUSTER/munge.socket" \
        --pid-file "$CLUSTER/munge.pid" --seed-file "$CLUSTER/munge.seed"
    eventually test -S "$CLUSTER/munge.socket"
    start_daemon slurmctld -D
    for node in n1 n2; do start_daemon slurmd -D -N $node; done
    eventually nodes_are_idle || { cat "$CLUSTER/daemons.log" >&2 && return 1; }
}

teardown_file() {
    local index
    for ((index = ${#started[@]} - 1; index >= 0; index--)); do
        is_own_child "${started[index]}" || continue
        kill -KILL "${started[index]}"
        wait "${started[index]}" 2>/dev/null || true
    done
}

# Starts a switch in the cluster's network, and leaves its address in $address.
start_slurm_switch() {
    [ -z "$NO_SLURM" ] || skip "$NO_SLURM"
    eventually nodes_are_idle
    address=$(slurm falcon-swctl start --listen 127.0.0.1:0)
    [ -n "$address" ]
}

# Executors drain at scancel, so their submitters go first. What is printed shows if the test failed.
teardown() {
    end_started
    [ -z "$NO_SLURM" ] || return 0
    tail -n 20 slurm-*.out 2>/dev/null || true
    slurm scancel --partition all
    eventually queue_is_empty
}

job_state() {
    slurm squeue -h --states all --jobs "$1" -o %T
}

job_is() {
    [ "$(job_state "$1")" = "$2" ]
}
