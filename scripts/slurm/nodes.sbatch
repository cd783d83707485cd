#!/usr/bin/env bash
# Shares decks, frequencies, ports or one large model among the GPUs of several nodes, with one rank for each GPU.
#
#   sbatch [--nodes=N] nodes.sbatch [flags] DECK...
#
# oth_cuda_mpi must be on the PATH. Add your site's partition, account and modules.
#SBATCH --job-name=oth
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --mem=0
#SBATCH --time=4:00:00
#SBATCH --signal=USR1@300

# `srun --mpi=list` shows the ways in which your site can start MPI.
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
# --wait ends the others if a rank dies. --kill-on-bad-exit would too, but it hides the exit status.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --wait=30 --kill-on-bad-exit=0 oth_cuda_mpi -gpu -resume "$@"
