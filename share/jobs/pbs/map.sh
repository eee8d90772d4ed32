#!/bin/bash
# A whole map, a rank for each node. Not yet run under a real PBS.
# Set select to the number of nodes, then: qsub map.sh
#PBS -N fabricmap
#PBS -l select=16:mpiprocs=1
#PBS -l place=scatter:excl
#PBS -l walltime=00:30:00
#PBS -j oe
#PBS -V

cd "$PBS_O_WORKDIR" || exit 1
exec mpirun -n "$(wc -l <"$PBS_NODEFILE")" -machinefile "$PBS_NODEFILE" --bind-to none \
    fabricmap --output "fabricmap-${PBS_JOBID%%.*}"
