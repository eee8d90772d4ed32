#!/bin/bash
# A whole map, a rank for each node. Not yet run under a real LSF.
# Set -n to the number of nodes, then: bsub < map.sh
#BSUB -J fabricmap
#BSUB -n 16
#BSUB -R "span[ptile=1]"
#BSUB -x
#BSUB -W 30
#BSUB -o fabricmap-%J.out

# Open MPI and Spectrum MPI take the hosts from LSF.
exec mpirun --bind-to none fabricmap --output "fabricmap-$LSB_JOBID"
