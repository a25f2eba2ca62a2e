# Where a job runs, what it may use, and which code it depends on.

import os

from geld import costs
from geld.gpu_slots import FOLDER_VARIABLE
from geld.job_settings import JobSettings
from geld.sources import code_digest

# A step that is not listed is costs.ORDINARY: a job of its own, without a GPU.
COSTS = {
    "download": costs.FETCHING,
    "fetch_backbone": costs.FETCHING,
    "prepare": costs.DECODING,
    "prepare_test": costs.DECODING,
    "prepare_own": costs.OWN_INPUT,
    "embed": costs.EMBEDDING,
    "embed_data": costs.EMBEDDING,
    "corrupt": costs.TINY,
    "split": costs.TINY,
    "precompute": costs.PRECOMPUTING,
    "train_fold": costs.TRAINING,
    "retrain": costs.TRAINING,
    "pretrain": costs.LONG_TRAINING,
    "search": costs.SEARCHING,
    "train_baseline": costs.LONG_TRAINING,
    "aggregate": costs.STREAMING,
    "aggregate_given": costs.OWN_INPUT,
    "score": costs.TINY,
    "score_own": costs.OWN_INPUT,
    "report_own": costs.OWN_INPUT,
    "make_table": costs.TINY,
    "make_figure": costs.TINY,
    "evaluate_models": costs.TINY,
    "measure_margins": costs.Cost(minutes=240),
    "report_experiments": costs.TINY,
    "check_theory": costs.TINY,
    "plot_theory": costs.TINY,
    "summarise": costs.TINY,
}

ENV = str(ROOT / "envs" / ("cuda.yaml" if CONFIG.device == "cuda" else "cpu.yaml"))
UNDER_CONDA = any(each.name == "CONDA" for each in workflow.deployment_settings.deployment_method)
JOB_SETTINGS = JobSettings(PLAN)
ESTIMATES = costs.Estimates(
    JOB_SETTINGS,
    # The CPU environment's PyTorch could not use a GPU that it was given.
    gpus=CONFIG.device == "cuda" or (CONFIG.device == "auto" and not UNDER_CONDA),
    own=CONFIG.score,
)

os.environ[FOLDER_VARIABLE] = os.path.abspath(f"{WORK}/gpus")

# For the steps that nothing runs beside. Their results do not depend on it, and --cores lowers it.
SOLE_THREADS = max(CONFIG.threads, 4)
CORES = workflow.resource_settings.cores or CONFIG.threads
if workflow.is_main_process and CORES < CONFIG.threads:
    print(
        f"Note: threads is {CONFIG.threads}, but --cores allows {CORES}. Training with fewer "
        "threads changes the last digits of the scores.",
        file=sys.stderr,
    )


def needs(step):
    """The resources of one step's jobs. It also keeps a local step off the cluster."""
    cost = COSTS.get(step, costs.ORDINARY)
    resources = {
        "device": CONFIG.device,
        "mem_mb": lambda wildcards, input, attempt: ESTIMATES.memory_mb(
            cost, wildcards, input, attempt
        ),
        "runtime": lambda wildcards, input, attempt: ESTIMATES.minutes(
            cost, wildcards, input, attempt
        ),
    }
    if cost.local:
        workflow.localrules(step)
        # Snakemake accepts --local-cores but does not act on it, so a profile limits this instead.
        resources["local_jobs"] = 1
    if cost.work == "training":
        resources["checkpoint_seconds"] = CONFIG.checkpoint_seconds
    if cost.work:
        resources["gpu"] = lambda wildcards: ESTIMATES.gpus(cost, wildcards)
    return resources


def code(script):
    """A parameter that reruns a job when its script, or library code that it can run, changes."""
    path = ROOT / "workflow/scripts" / f"{script}.py"
    if script == "score_own":  # Its outputs have no wildcards that would name its learner.
        kinds = JOB_SETTINGS.kinds({"model": OWN.wildcards["model"]})
        return lambda wildcards: code_digest(path, kinds)
    return lambda wildcards: code_digest(path, JOB_SETTINGS.kinds(wildcards))


def calm_scheduler():
    """Lifts Snakemake's default limit of 100 job starts a second, which no flag turns off.

    With a limit, each finished job leaves a timer that wakes the scheduler every second for as long
    as jobs wait. After a hundred jobs, that takes a whole core.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
