rule prepare_test:
    """Put aside the rows that no fit sees, with their labels as ground truth."""
    input:
        lambda wildcards: PATHS.sources(wildcards.data, ancient),
    output:
        features=f"{PATHS.data}/test_features.npy",
        labels=PATHS.test_labels,
    log:
        f"{LOGS}/prepare_test/{{data}}.log",
    conda:
        ENV
    resources:
        **needs("prepare_test"),
    params:
        data=PATHS.settings("data"),
        stamps=lambda wildcards: PLAN.stamps(wildcards.data),
    script:
        "../scripts/prepare_test.py"


rule retrain:
    """Train on all rows with weights from one score table, and predict the test rows."""
    input:
        unpack(PATHS.retraining),
    output:
        PATHS.retrained,
    log:
        f"{LOGS}/retrain/{{data}}/{{labels}}/{{model}}/{CASE}/{{scheme}}.log",
    wildcard_constraints:
        scheme=r"[^/]+",
    priority: 1
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("retrain"),
    params:
        learner=PATHS.settings("model"),
        seed=CONFIG.seed,
    script:
        "../scripts/retrain.py"
