#!/bin/bash
# A rank for each GPU, so that the rails run at once. Arguments go to fabricmap.
#     sbatch --nodes=16 gpus.sh
#     sbatch --nodes=16 --ntasks-per-node=4 --gres=gpu:4 gpus.sh
#SBATCH --job-name=fabricmap-gpus
#SBATCH --ntasks-per-node=8
#SBATCH --gres=gpu:8
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30

# Every rank sees all the GPUs and takes its own: binding them would hide the paths between GPUs.
exec srun --cpu-bind=none --propagate=NONE fabricmap --output "fabricmap-$SLURM_JOB_ID" "$@"
