#!/usr/bin/env bash
# Runs for longer than the time limit: before it, the job saves its work and queues itself again.
#
#   sbatch [--ntasks=N --gpus=N] requeue.sbatch [flags] DECK...
#
# oth_cuda, or for several tasks oth_cuda_mpi, must be on the PATH. Add your site's partition, account and modules.
#SBATCH --job-name=oth
#SBATCH --ntasks=1
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=4G
#SBATCH --time=4:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

# Ends a job whose time limit is too short for it to get anywhere.
most_restarts=20

program=oth_cuda
if ((SLURM_NTASKS > 1)); then
  program=oth_cuda_mpi
  export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
fi

# The warning goes to the tasks alone. scancel ends this shell too, so a cancelled job stays cancelled.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --wait=30 --kill-on-bad-exit=0 "$program" -gpu -resume "$@"
status=$?
if ((status == 75 && ${SLURM_RESTART_COUNT:-0} < most_restarts)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
