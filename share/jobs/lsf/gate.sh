#!/bin/bash
# A quick health gate: the job fails, with 3, if the fabric has a fault. Not yet run under a real LSF.
# Set -n to the number of nodes, then: bsub < gate.sh
#BSUB -J fabricmap-gate
#BSUB -n 16
#BSUB -R "span[ptile=1]"
#BSUB -x
#BSUB -W 10
#BSUB -o fabricmap-%J.out

# Open MPI and Spectrum MPI take the hosts from LSF.
exec mpirun --bind-to none fabricmap --quick --check --output "fabricmap-$LSB_JOBID"
