#!/bin/bash
# A quick health gate: the job fails, with 3, if the fabric has a fault. Arguments go to fabricmap.
#     gate=$(sbatch --parsable --nodelist='n[01-64]' gate.sh)
#     sbatch --dependency="afterok:$gate" --nodelist='n[01-64]' train.sh
# It writes the commands that would drain the faulty nodes to drain.sh in the run's folder, and runs none.
#SBATCH --job-name=fabricmap-gate
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=10

run=fabricmap-$SLURM_JOB_ID
srun --cpu-bind=none --propagate=NONE fabricmap --quick --check --output "$run" "$@"
status=$?
if [ "$status" -ne 0 ] && [ -f "$run/run.json" ]; then
    fabricmap-report export "$run" --format drain | tee "$run/drain.sh"
fi
exit "$status"
