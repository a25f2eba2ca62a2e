# Where a job runs, and what it may use.

import os

from geld.base.hardware.gpu_slots import FOLDER_VARIABLE, count_gpus
from geld.pipeline.resources.costs import Estimates
from geld.pipeline.resources.gpu_requests import with_gpu_use

ENV = str(ROOT / "envs" / ("cuda.yaml" if CONFIG.device == "cuda" else "cpu.yaml"))
ESTIMATES = Estimates(PLAN, gpus=GPUS)


def needs(step):
    return with_gpu_use(ESTIMATES.resources(step))


os.environ[FOLDER_VARIABLE] = os.path.abspath(f"{PATHS.work}/gpus")
# Otherwise every core would start a job on the same GPU. The scope leaves a cluster unlimited.
if "gpu" not in workflow.global_resources and (LOCAL_GPUS := count_gpus()):
    workflow.register_resource("gpu", LOCAL_GPUS * CONFIG.jobs_per_gpu)

    resource_scopes:
        gpu="local",


# So a cluster's profile limits the GPUs of each group, and not those of the whole run.
resource_scopes:
    gpu_jobs="local",


# The priority of the steps after training, so that each result is written as soon as it can be.
PROMPT = 2

# For the steps that nothing runs beside. Their results do not depend on it, and --cores lowers it.
SOLE_THREADS = max(CONFIG.threads, 4)
CORES = workflow.resource_settings.cores or CONFIG.threads
if workflow.is_main_process and CORES < CONFIG.threads:
    note(
        f"threads is {CONFIG.threads}, but --cores allows {CORES}. Training with fewer threads "
        "changes the last digits of the scores."
    )
