#!/bin/sh
# A long run on CPU nodes, one rank to a core. Submit it again to continue after the time limit.
#
#   sbatch cpu.sbatch DECK [options for tealeaf]
#
# Set the cores on a node and the partition for your cluster, and put tealeaf on PATH.
#SBATCH --job-name=tealeaf-cpu
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=32
#SBATCH --cpus-per-task=1
#SBATCH --exclusive
#SBATCH --time=00:30:00
# Two minutes before the limit, TeaLeaf finishes its step and writes a checkpoint.
#SBATCH --signal=USR1@120

export OMP_NUM_THREADS="$SLURM_CPUS_PER_TASK" OMP_PLACES=cores OMP_PROC_BIND=close

if [ -f tea.checkpoint.h5 ]; then
  set -- "$@" --restart tea.checkpoint.h5
fi
srun --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores \
  tealeaf --model omp --out "tea-$SLURM_JOB_ID.out" --report "tea-$SLURM_JOB_ID.yaml" "$@"
