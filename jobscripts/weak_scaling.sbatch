#!/usr/bin/env bash
# The same block on each of 1, 2, 4, ... and all of the job's GPUs. BRISANT_BLOCK is its edge, in cells:
#
#   BRISANT_BLOCK=384 jobscripts/submit.sh --nodes 8 jobscripts/weak_scaling.sbatch [INPUT] [FLAG...]
#
#SBATCH --job-name=brisant-weak
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=1
#SBATCH --time=0:30:00
#SBATCH --signal=B:USR1@60

# sbatch runs a copy of this script, so Slurm has to say where the original is.
scripts=${BRISANT_JOBSCRIPTS:-$(dirname "$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o | head -n 1)")}
# shellcheck source=jobscripts/common.sh
source "$scripts/common.sh" || exit 2
# shellcheck source=jobscripts/sweep.sh
source "$scripts/sweep.sh"

block=${BRISANT_BLOCK:-384}
[[ $block =~ ^[1-9][0-9]*$ ]] || fail "BRISANT_BLOCK must be a number of cells, not $block"

# Each prime factor of the rank count, largest first, goes to the axis with the fewest ranks.
set_flags() {
  local prime x=1 y=1 z=1
  for prime in $(factor "$1" | cut -d: -f2 | xargs -rn 1 | sort -rn); do
    read -r x y z < <(printf '%s\n' $((x * prime)) "$y" "$z" | sort -n | xargs)
  done
  flags=(--set "parallel.ranks=[$x, $y, $z]" --set "mesh.cells=[$((x * block)), $((y * block)), $((z * block))]")
}

sweep weak "$@"
