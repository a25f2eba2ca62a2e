# Where a job runs, and what it may use.

import os

from geld.base.gpu_slots import FOLDER_VARIABLE, count_gpus
from geld.pipeline.costs import Estimates

ENV = str(ROOT / "envs" / ("cuda.yaml" if CONFIG.device == "cuda" else "cpu.yaml"))
needs = Estimates(PLAN, gpus=GPUS).resources

os.environ[FOLDER_VARIABLE] = os.path.abspath(f"{PATHS.work}/gpus")
# Otherwise every core would start a job on the same GPU. The scope leaves a cluster unlimited.
if "gpu" not in workflow.global_resources and (LOCAL_GPUS := count_gpus()):
    workflow.register_resource("gpu", LOCAL_GPUS * CONFIG.jobs_per_gpu)

    resource_scopes:
        gpu="local",


# For the steps that nothing runs beside. Their results do not depend on it, and --cores lowers it.
SOLE_THREADS = max(CONFIG.threads, 4)
CORES = workflow.resource_settings.cores or CONFIG.threads
if workflow.is_main_process and CORES < CONFIG.threads:
    note(
        f"threads is {CONFIG.threads}, but --cores allows {CORES}. Training with fewer threads "
        "changes the last digits of the scores."
    )
