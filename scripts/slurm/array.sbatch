#!/usr/bin/env bash
# Deals decks to the tasks of a job array, each with one GPU. The results of NAME.yaml go into NAME.results.
#
#   sbatch --array=0-3 array.sbatch [flags --] DECK...
#
# To retry a task, submit the whole range again: the decks are dealt by its size, and finished solves are kept.
# oth_cuda must be on the PATH. Add your site's partition, account and modules.
#SBATCH --job-name=oth
#SBATCH --array=0-3
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=1:00:00
#SBATCH --signal=B:USR1@120
set -euo pipefail

fail() { echo "*** $1" >&2 && exit 1; }

((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 == SLURM_ARRAY_TASK_COUNT)) ||
  fail "--array must be one range without gaps, such as 0-9"

flags=()
decks=()
for word in "$@"; do
  if [[ $word == -- ]]; then flags=("${decks[@]}") && decks=(); else decks+=("$word"); fi
done
((${#decks[@]} > 0)) || fail "no deck was named"
for flag in "${flags[@]}"; do
  [[ ! $flag =~ ^--?(dir|out)(=|$) ]] || fail "the tasks cannot share $flag: choose a folder with sbatch --chdir"
done

declare -A owners
own=()
for i in "${!decks[@]}"; do
  deck=${decks[i]}
  [[ $deck != -* ]] || fail "put -- between the flags and the decks"
  file=${deck##*/}
  folder=${file%.*}.results
  [[ -z ${owners[$folder]:-} ]] || fail "${owners[$folder]} and $deck would share $folder"
  owners[$folder]=$deck
  if ((i % SLURM_ARRAY_TASK_COUNT == SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN)); then
    own+=("$deck")
    own_folder=$folder
  fi
done

((${#own[@]} > 0)) || exit 0
# On its own, an .oth deck would write into the current folder.
((${#own[@]} > 1)) || flags+=(-dir "$own_folder")
exec oth_cuda -gpu -resume "${flags[@]}" "${own[@]}"
