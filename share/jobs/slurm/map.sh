#!/bin/bash
# A whole map, a rank for each node. Arguments go to fabricmap.
#     sbatch --nodes=64 map.sh --expect 200Gb/s
# If srun does not start your MPI by default, set SLURM_MPI_TYPE (pmix or pmi2).
#SBATCH --job-name=fabricmap
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30

# Bound to one core, the rank would be far from half of the adapters.
# Slurm would hand on the submitting host's limit on locked memory, which is often too low for RDMA.
exec srun --cpu-bind=none --propagate=NONE fabricmap --output "fabricmap-$SLURM_JOB_ID" "$@"
