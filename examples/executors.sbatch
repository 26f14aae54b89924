#!/bin/sh
# Lends a Slurm allocation to a switch: sbatch --nodes 8 executors.sbatch head:7411
# The executors leave after IDLE without a task. Five minutes before time is up, they drain.
#SBATCH --job-name=falcon-exec
#SBATCH --exclusive
#SBATCH --ntasks-per-node=1
#SBATCH --time=4:00:00
#SBATCH --signal=TERM@300
exec srun --cpu-bind=none falcon-exec --switch "${1:?usage: sbatch executors.sbatch HOST:PORT}" --idle-timeout "${IDLE:-2m}"
