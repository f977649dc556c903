#!/bin/bash
# Runs a cluster's workers on Slurm (docs/cluster.md). Each task of the array is one worker:
#
#   sbatch --array=1-20 configs/worker.slurm nats://HOST:4222 --credentials worker.login --allow engines/
#
# All arguments after the URL go to `highlander worker`, which fills the CPUs that its task was given.
#
#SBATCH --job-name=highlander
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --hint=nomultithread
#SBATCH --mem-per-cpu=512M
#SBATCH --time=08:00:00
#SBATCH --requeue
#SBATCH --output=highlander-%A-%a.log
set -euo pipefail

url=${1:?give the URL of the NATS server, such as nats://HOST:4222}
shift

# With exec, Slurm's SIGTERM reaches the worker, which hands its games back. It frees the allocation when no run is left.
exec highlander worker --cluster "$url" --idle-exit 10m ${SLURM_CPUS_PER_TASK:+--cores "$SLURM_CPUS_PER_TASK"} "$@"
