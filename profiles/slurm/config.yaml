# A SLURM cluster with a shared file system. docs/how-to/clusters.md describes it.
executor: slurm
jobs: 100
# Enough waiting jobs in view to fill the queue at once.
scheduler-subsample: 200
# The most threads of a job. `all` would mean the login node's, and tie the scores to that.
cores: 64
resources:
  # Downloads and tiny steps run beside Snakemake, on a node that others use too.
  local_jobs: 4
  # The jobs of a group take turns on one GPU. Otherwise it would ask for one for each of them.
  gpu_jobs: 1
# Each attempt asks for twice the memory and time of the last.
retries: 2
slurm-requeue: true
keep-going: true
latency-wait: 60
