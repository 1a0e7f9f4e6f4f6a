#!/bin/bash -l
# usage, from the top of the repository: sbatch tools/slurm/validate-mi300a.sbatch [OPTION...]
# Two nodes, so that messages pass both within a node and over the network. python3 must have
# numpy, matplotlib, h5py and pytest.
#SBATCH --job-name=foreshock-validation
#SBATCH --nodes=2
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --time=01:00:00
set -e
source tools/slurm/cray-mi300a.env

export SLURM_GPU_BIND=none # for the test suite's own calls of srun too
tools/validate-apu --build build-mi300a --output "validation-$SLURM_JOB_ID" \
  --launcher "srun --ntasks=$((4 * SLURM_JOB_NUM_NODES)) --ntasks-per-node=4" "$@"
