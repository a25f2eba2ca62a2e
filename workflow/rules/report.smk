# Included after the experiments, because these rules wait for all of their results.

from geld.pipeline.resources import gpu_time
from geld.pipeline.planning.summaries import planned_facts, summary_name

if CONFIG.experiments:
    # In a folder that has scores, report.html is theirs.
    PAGE = "report.html" if summary_name(CONFIG) == "summary.json" else "experiments.html"

    rule report_experiments:
        """One page with every figure and table, and what was left out."""
        input:
            TARGETS.copy(),
            [TABLE_FILES["html"].format(experiment=name) for name in STUDIES.tables],
        output:
            PATHS.result(PAGE),
        log:
            f"{LOGS}/report_experiments.log",
        conda:
            ENV
        resources:
            **needs("report_experiments"),
        params:
            name=CONFIG.name,
            sections=lambda wildcards: STUDIES.sections(ROOT / "workflow/report"),
            left_out=lambda wildcards: CONFIG.left_out(),
            stage=stage("present"),
        script:
            "../scripts/report_experiments.py"

    TARGETS.append(PATHS.result(PAGE))
    SUMMARISED = list(map(str, TARGETS))

    rule summarise:
        """The config, seeds, input checksums and package versions behind the results."""
        input:
            SUMMARISED,
        output:
            PATHS.result(summary_name(CONFIG)),
        log:
            f"{LOGS}/summarise.log",
        conda:
            ENV
        resources:
            **needs("summarise"),
        params:
            facts=lambda wildcards: planned_facts(CONFIG, SUMMARISED),
            stage=stage("present"),
        script:
            "../scripts/summarise.py"

    TARGETS += rules.summarise.output


if workflow.is_main_process:
    for name, how in CONFIG.left_out().items():
        note(f"{name} is left out. {how}")
    if CONFIG.experiments and workflow.output_settings.dryrun:
        with without_traceback():
            note(gpu_time.describe(PLAN))
