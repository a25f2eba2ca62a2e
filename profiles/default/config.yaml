# Snakemake loads this profile by itself, and lets it override any --profile. So each key is left
# out if a --profile sets it. Flags on the command line override both.
__use_yte__: true
__definitions__:
  - import argparse, os, shutil, yaml
  - from snakemake.cli import get_profile_dir
  - |
    def keys_of_chosen_profiles():
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--profile", action="append")
        names = parser.parse_known_args()[0].profile or [os.environ.get("SNAKEMAKE_PROFILE")]
        files = [found[1] for name in names if name and (found := get_profile_dir(name))]
        return {key for file in files for key in yaml.safe_load(file.read_bytes()) or ()}
  - |
    def local_gpus():
        if not shutil.which("nvidia-smi"):
            return 0
        from geld.gpu_slots import count_gpus
        return count_gpus()
__variables__:
  taken: ?keys_of_chosen_profiles()

?if "cores" not in taken:
  cores: all
?if "rerun-incomplete" not in taken:
  rerun-incomplete: true
# The default scheduler starts a solver for each batch of jobs, which takes as long as a small fit.
?if "scheduler" not in taken:
  scheduler: greedy
# After each job, Snakemake works out the resources of every job that it may choose from.
?if "scheduler-subsample" not in taken:
  scheduler-subsample: 32
# Not `code`, which goes by a script's time and so fires on a reinstall. Rules have digests.
?if "rerun-triggers" not in taken:
  rerun-triggers: [mtime, params, input, software-env]
# Otherwise every core would start a job on the same GPU. A profile may be for other machines.
?if not taken and local_gpus():
  resources:
    gpu: ?local_gpus()
