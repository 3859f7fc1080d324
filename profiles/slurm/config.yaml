# Training and translation go to the cluster, a job each. The other rules are small, and run where
# Snakemake does. Needs the `slurm` extra. See docs/clusters.md.
executor: slurm
jobs: 100
cores: 64 # the most threads that one job may ask for
local-cores: 2
latency-wait: 60
keep-going: true

# A training that reaches its time limit saves, fails, is submitted again, and resumes.
retries: 10

# Works with or without an accounting database.
slurm-status-command: squeue

default-resources:
  # slurm_partition: gpu
  # slurm_account: my-project
  mem_mb: 2000
  runtime: 30

set-resources:
  train:
    mem_mb: 8000
    runtime: 240 # minutes
    # Where the cluster takes only --gres, add these two lines here and under `translate` and `tune`:
    # gres: "gpu:1"
    # gpu: 0
  translate:
    mem_mb: 8000
    runtime: 120
  tune:
    mem_mb: 8000
    runtime: 120
