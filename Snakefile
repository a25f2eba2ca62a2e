import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
# Jobs inherit this path, so they find the library under conda and on a cluster too.
sys.path.append(str(ROOT / "workflow"))

from geld.errors import GeldError
from geld.job import cause
from geld.plan import Case, Plan
from geld.sources import check_checkout
from geld.validation import load_config

# A config file stands alone: merged with the default, it would run the default's experiments too.
if not workflow.overwrite_configfiles:

    configfile: str(ROOT / "config/config.yaml")


try:
    check_checkout(ROOT)
    CONFIG = load_config(config, workflow.overwrite_configfiles or ())
    PLAN = Plan(CONFIG)
    if CONFIG.score:
        from geld.own_plan import OwnPlan

        OWN = OwnPlan(PLAN, CONFIG.score)
except (GeldError, OSError) as error:
    sys.exit(cause(error))


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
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
include: "workflow/rules/summary.smk"


if CONFIG.score:

    include: "workflow/rules/own_data.smk"


rule all:
    default_target: True
    input:
        TARGETS,


onstart:
    calm_scheduler()
    if CONFIG.score:
        start_own()


onsuccess:
    print(f"The results are in {CONFIG.folder.resolve()}", file=sys.stderr)
