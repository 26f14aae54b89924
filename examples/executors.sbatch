#!/bin/sh
# Lends a Slurm allocation to a switch. Further arguments are for falcon-exec:
#     sbatch --nodes 8 executors.sbatch head:7411
#     sbatch --gres gpu:4 executors.sbatch head:7411 --resource licence=2
# The executors leave after IDLE without a task. Five or six minutes before time is up they drain,
# as they do at `scancel --signal URG JOB`. For longer tasks, give sbatch --signal URG@SECONDS.
#SBATCH --job-name=falcon-exec
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --time=4:00:00
#SBATCH --signal=URG@300
#SBATCH --no-kill
: "${1:?usage: sbatch executors.sbatch HOST:PORT [EXECUTOR-OPTION]...}"

# Slurm signals every process of a step, so a warning by SIGTERM would end the tasks. They ignore
# SIGURG, which this shell turns into one SIGTERM for the executor. It outlives the executor, as Slurm
# kills what is left of a step once the shell has gone.
# shellcheck disable=SC2016 # for the shell on each node
on_each_node='
    drain() {
        [ -z "$executor" ] || [ -n "$draining" ] || { draining=yes && kill "$executor"; }
    }
    executor= warned= draining=
    trap "woken=yes warned=yes; drain" URG
    trap "woken=yes" HUP INT TERM
    falcon-exec --node "$SLURMD_NODENAME" "$@" &
    executor=$!
    [ -z "$warned" ] || drain
    while woken=; wait "$executor"; status=$?; [ -n "$woken" ]; do :; done
    [ "$draining $status" = "yes 143" ] || exit "$status"
'

# Whatever the site's defaults, the other executors stay when one leaves, fails or loses its node.
exec srun --cpu-bind=none --wait=0 --kill-on-bad-exit=0 --no-kill \
    sh -c "$on_each_node" falcon-exec --idle-timeout "${IDLE:-2m}" --switch "$@"
