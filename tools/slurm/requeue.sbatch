#!/bin/bash
# Runs a deck over as many queue slots as it takes:
#
#   sbatch --ntasks=4 --time=24:00:00 requeue.sbatch shock.txt [foreshock's options]
#
# FORESHOCK names the program, if it is not on the PATH. The signal must come early enough for one
# step and one checkpoint, and Slurm may send it up to a minute sooner than asked.
#
#SBATCH --job-name=foreshock
#SBATCH --signal=USR1@600
#SBATCH --requeue
#SBATCH --open-mode=append

# The first slot starts at step 0, and each later one at the newest whole checkpoint.
srun "${FORESHOCK:-foreshock}" "$@" --restart
status=$?

# 3 means stopped early at a checkpoint. A failure is not retried, and scancel ends this script too.
if [ $status = 3 ]; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
