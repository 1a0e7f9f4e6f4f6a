#!/bin/bash -l
# usage, from the top of the repository: sbatch tools/slurm/mi300a.sbatch DECK [OPTION...]
# One rank for each APU. Submitting it again continues the run.
#SBATCH --job-name=foreshock
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --time=02:00:00
#SBATCH --signal=USR1@300
set -e
source tools/slurm/cray-mi300a.env

# Each rank gets the 24 cores of one APU, sees all four GPUs, and takes the one of its own number.
srun --cpus-per-task=24 --threads-per-core=1 --distribution=block:block --gpu-bind=none \
  build-mi300a/foreshock "$@" --restart
