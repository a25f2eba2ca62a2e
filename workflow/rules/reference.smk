# Models that learn from a reference are kept, so that each later batch costs one job.

from geld.pipeline.planning.folders import KEPT


use rule train_fold as train_kept with:
    output:
        f"{PATHS.fold}.parquet",
        model=f"{PATHS.fold}.skops",
    wildcard_constraints:
        model=rf"{KEPT}[^/]+",
    resources:
        **needs("train_kept"),


ruleorder: train_kept > train_fold


rule judge_batch:
    """Encode the input as the reference was, and predict it with the kept models."""
    input:
        unpack(PATHS.batch_judging),
    output:
        **PATHS.batch,
    log:
        f"{LOGS}/judge_batch/{{batch}}.log",
    conda:
        ENV
    threads: SOLE_THREADS
    resources:
        **needs("judge_batch"),
        checkpoint_seconds=0,
    params:
        batch=PATHS.settings("batch"),
        learner=lambda wildcards: PLAN.values(PLAN.own["model"]),
    script:
        "../scripts/judge_batch.py"
