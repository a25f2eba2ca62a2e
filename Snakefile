import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
# Jobs inherit this path, so they find the library under conda and on a cluster too.
sys.path.append(str(ROOT / "workflow"))

from geld.base.errors import without_traceback
from geld.pipeline.config import load_config
from geld.pipeline.resources.costs import is_local
from geld.pipeline.resources.gpu_requests import settle_gpu_request
from geld.pipeline.installation import check_checkout
from geld.pipeline.planning.deferred import Deferred
from geld.pipeline.planning.exhibits import needs_paper_data
from geld.pipeline.planning.paths import CASE, CONSTRAINTS, Paths, any_of
from geld.pipeline.planning.plan import Plan
from geld.steps.stages import stage
from geld.pipeline.start import note, start
from geld.pipeline.planning.studies import Studies

IS_MODULE = workflow.modifier.parent_modifier is not None

# The paper's exhibits need data that the default config lacks. Jobs on a cluster get the file too.
if not (IS_MODULE or workflow.overwrite_configfiles) and needs_paper_data(sys.argv):
    note("No --configfile is given, so the exhibit is made with config/laptop.yaml.")
    workflow.config_settings.configfiles = [ROOT / "config/laptop.yaml"]

    configfile: str(ROOT / "config/laptop.yaml")


# A config file stands alone: merged with the default, it would run the default's experiments too.
if not workflow.overwrite_configfiles:

    configfile: str(ROOT / "config/config.yaml")


with without_traceback():
    check_checkout(ROOT)
    FILES, DEFERRED = workflow.overwrite_configfiles or (), None
    if IS_MODULE:
        DEFERRED = Deferred.of(
            config, FILES, lambda file: any(each.is_producer(file) for each in workflow.rules)
        )
    CONFIG = DEFERRED.config if DEFERRED else load_config(config, FILES)
    UNDER_CONDA = "CONDA" in {each.name for each in workflow.deployment_settings.deployment_method}
    # The CPU environment's PyTorch could not use a GPU that it was given.
    GPUS = CONFIG.device == "cuda" or (CONFIG.device == "auto" and not UNDER_CONDA)
    PLAN = Plan(CONFIG, in_job=not workflow.is_main_process, gpus=GPUS)
PATHS = Paths(PLAN)
STUDIES = Studies(PLAN, PATHS)
LOGS = PATHS.logs
TARGETS = []  # Each rule file adds the results that the config asks of it.


wildcard_constraints:
    **CONSTRAINTS,


report: "workflow/report/workflow.rst"


include: "workflow/rules/jobs.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/noise.smk"
include: "workflow/rules/backbones.smk"
include: "workflow/rules/geld.smk"
include: "workflow/rules/baselines.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/theory.smk"
include: "workflow/rules/retraining.smk"
include: "workflow/rules/exhibits.smk"
include: "workflow/rules/report.smk"


if CONFIG.score or PLAN.tables:

    include: "workflow/rules/texts.smk"


if CONFIG.score:

    include: "workflow/rules/tuning.smk"
    include: "workflow/rules/own_data.smk"
    include: "workflow/rules/reference.smk"


if DEFERRED:

    include: "workflow/rules/deferred.smk"


include: "workflow/rules/targets.smk"


rule all:
    default_target: True
    input:
        TARGETS,


workflow.localrules(*(each.name for each in workflow.rules if is_local(each.name)))
for each in workflow.rules:
    settle_gpu_request(each.resources)


onstart:
    with without_traceback():
        start(PLAN, PATHS)


onsuccess:
    print(f"The results are in {CONFIG.folder.resolve()}", file=sys.stderr)
