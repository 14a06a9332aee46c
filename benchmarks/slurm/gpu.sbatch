#!/bin/sh
# A run on GPU nodes, one rank to a GPU.
#
#   sbatch gpu.sbatch DECK [options for tealeaf]
#
# Set the GPUs on a node and the partition for your cluster, and put tealeaf on PATH.
#SBATCH --job-name=tealeaf-gpu
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:10:00

# Every rank sees all of the job's GPUs on its node, and takes the one at its own place on the node.
# For AMD GPUs, add --model hip to the options.
srun --kill-on-bad-exit \
  tealeaf --model cuda --out "tea-$SLURM_JOB_ID.out" --report "tea-$SLURM_JOB_ID.yaml" "$@"
