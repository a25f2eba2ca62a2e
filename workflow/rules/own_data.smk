# A user's own data, from its files to the prepared data, and from the fold models to the report.


from geld.base.files import digest
from geld.pipeline.start import predictions_files
from geld.pipeline.planning.summaries import planned_input_facts
from geld.reviewing.decisions.gathering import log_stamp

with without_traceback():
    FACTS = planned_input_facts(PLAN)
    SAVED_DECISIONS = log_stamp(CONFIG.folder, FACTS["checksums"].get("decisions", []))


use rule prepare as prepare_own with:
    input:
        unpack(PATHS.shards),
        sentences=PATHS.text_shards,
    output:
        **PATHS.prepared,
        **({"means": PATHS.own_means} if CONFIG.score.probabilities else {}),
        **({"encoding": PATHS.encoding} if CONFIG.score.reference else {}),
        labels=PATHS.labels.replace("{labels}", PLAN.own["labels"]),
        manifest=PATHS.manifest,
        terms=PATHS.terms,
    wildcard_constraints:
        data=r"own-[^/]+",
    threads: SOLE_THREADS
    resources:
        **needs("prepare_own"),
        # Not a parameter, or raising K would prepare and train everything again.
        predictions_files=predictions_files(PLAN),


# Predictions files that were made elsewhere are keyed by their content, so they are no inputs.
use rule aggregate as aggregate_given with:
    input:
        rows=PATHS.own(PATHS.rows),
        manifest=PATHS.own(PATHS.manifest),
    output:
        PATHS.own(PATHS.given_means),
    log:
        f"{LOGS}/aggregate_given.log",
    resources:
        **needs("aggregate_given"),
    params:
        files=list(PLAN.input.scored.files.predictions),


rule score_own:
    """GELD, the estimate of wrong labels, and the summary."""
    input:
        unpack(PATHS.own_scoring),
    output:
        # Without `update` Snakemake would remove them first, and a failed run would lose them.
        parquet=update(PATHS.result("scores.parquet")),
        csv=update(PATHS.result("scores.csv")),
        summary=update(PATHS.result("summary.json")),
        # Only the latest run's marker exists, so going back to earlier settings is noticed too.
        marker=f"{PATHS.work}/current/{digest([PLAN.own, FACTS])[:16]}",
    log:
        f"{LOGS}/score_own.log",
    conda:
        ENV
    threads: SOLE_THREADS
    resources:
        **needs("score_own"),
    params:
        facts=lambda wildcards: FACTS,
        saved_decisions=SAVED_DECISIONS,
        checksums=PLAN.input.scored.files.checksums,
        learner=lambda wildcards: PLAN.values(PLAN.own["model"]).get("settings"),
        stage=stage("score"),
    script:
        "../scripts/score_own.py"


rule report_own:
    """The review page as a file, to hand to someone."""
    input:
        scores=rules.score_own.output.parquet,
        summary=rules.score_own.output.summary,
    output:
        report=PATHS.result("report.html"),
        pages=directory(PATHS.result("report_pages")),
    log:
        f"{LOGS}/report_own.log",
    conda:
        ENV
    resources:
        **needs("report_own"),
    params:
        stage=stage("present"),
    script:
        "../scripts/report_own.py"


TARGETS += [*rules.score_own.output, *rules.report_own.output]


rule check_flags:
    """Fail if more rows are flagged than `fail_above` allows."""
    input:
        summary=rules.score_own.output.summary,
        report=rules.report_own.output.report,
    output:
        touch(f"{PATHS.work}/passed/{CONFIG.score.fail_above}"),
    log:
        f"{LOGS}/check_flags.log",
    conda:
        ENV
    resources:
        **needs("check_flags"),
    params:
        limit=CONFIG.score.fail_above,
    script:
        "../scripts/check_flags.py"


if CONFIG.score.fail_above is not None:
    TARGETS += rules.check_flags.output
