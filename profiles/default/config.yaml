# Snakemake loads this profile by itself. Flags on the command line override it.
cores: all
rerun-incomplete: true
# The default scheduler starts a solver for each batch of jobs, which takes as long as a small fit.
scheduler: greedy
