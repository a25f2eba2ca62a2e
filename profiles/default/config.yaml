# `geld` lets any --profile override these. Plain `snakemake` lets these override a --profile.
cores: all
rerun-incomplete: true
# The default scheduler starts a solver for each batch of jobs, which takes as long as a small fit.
scheduler: greedy
# After each job, Snakemake works out the resources of every job that it may choose from.
scheduler-subsample: 32
# Not `code`, which goes by a script's time and so fires on a reinstall. Stages have versions.
rerun-triggers: [mtime, params, input, software-env]
