#!/bin/bash
# usage, from the top of the repository: sbatch tools/slurm/cpu.sbatch DECK [OPTION...]
# One rank for each core. Submitting it again continues the run.
#SBATCH --job-name=foreshock
#SBATCH --ntasks=64
#SBATCH --time=02:00:00
#SBATCH --signal=USR1@300

export OMP_NUM_THREADS=1
srun "${FORESHOCK_BUILD:-build}/foreshock" "$@" --restart
