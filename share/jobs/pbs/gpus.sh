#!/bin/bash
# A rank for each GPU, so that the rails run at once. Not yet run under a real PBS.
# Set select to the number of nodes, then: qsub gpus.sh
#PBS -N fabricmap-gpus
#PBS -l select=16:mpiprocs=8:ncpus=8:ngpus=8
#PBS -l place=scatter:excl
#PBS -l walltime=00:30:00
#PBS -j oe
#PBS -V

cd "$PBS_O_WORKDIR" || exit 1
exec mpirun -n "$(wc -l <"$PBS_NODEFILE")" -machinefile "$PBS_NODEFILE" --bind-to none \
    fabricmap --output "fabricmap-${PBS_JOBID%%.*}"
