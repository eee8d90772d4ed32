#!/bin/bash
# A rank for each GPU, so that the rails run at once. Not yet run under a real LSF.
# Set -n to eight times the number of nodes, then: bsub < gpus.sh
#BSUB -J fabricmap-gpus
#BSUB -n 128
#BSUB -R "span[ptile=8]"
#BSUB -gpu "num=8/host"
#BSUB -x
#BSUB -W 30
#BSUB -o fabricmap-%J.out

# Open MPI and Spectrum MPI take the hosts from LSF.
exec mpirun --bind-to none fabricmap --output "fabricmap-$LSB_JOBID"
