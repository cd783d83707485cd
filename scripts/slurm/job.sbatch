#!/usr/bin/env bash
# Solves decks on one GPU. Two minutes before the time limit it saves its work, and the same command goes on.
#
#   sbatch job.sbatch [flags] DECK...
#
# oth_cuda must be on the PATH. Add your site's partition, account and modules.
#SBATCH --job-name=oth
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@120

# B: above signals this shell's process, so the program takes its place.
exec oth_cuda -gpu -resume "$@"
