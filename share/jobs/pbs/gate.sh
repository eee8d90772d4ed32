#!/bin/bash
# A quick health gate: the job fails, with 3, if the fabric has a fault. Not yet run under a real PBS.
# Set select to the number of nodes, then: qsub gate.sh
#PBS -N fabricmap-gate
#PBS -l select=16:mpiprocs=1
#PBS -l place=scatter:excl
#PBS -l walltime=00:10:00
#PBS -j oe
#PBS -V

cd "$PBS_O_WORKDIR" || exit 1
exec mpirun -n "$(wc -l <"$PBS_NODEFILE")" -machinefile "$PBS_NODEFILE" --bind-to none \
    fabricmap --quick --check --output "fabricmap-${PBS_JOBID%%.*}"
