from geld.steps.stages import STAGES


rule score_made_input:
    """Run `geld score` on an input that a rule of the including workflow makes."""
    input:
        DEFERRED.files,
    output:
        # Without `update` Snakemake would remove them first, and a failed run would lose them.
        parquet=update(PATHS.result("scores.parquet")),
        csv=update(PATHS.result("scores.csv")),
        summary=update(PATHS.result("summary.json")),
        report=update(PATHS.result("report.html")),
        config=str(DEFERRED.record(CONFIG.folder)),
    log:
        f"{PATHS.work}/module/score_made_input.log",
    threads: SOLE_THREADS
    resources:
        **needs("score_made_input"),
    params:
        config=lambda wildcards: DEFERRED.values,
        stages=[stage(name) for name in STAGES],
    script:
        "../scripts/score_made_input.py"


TARGETS += rules.score_made_input.output
