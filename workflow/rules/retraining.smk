rule prepare_test:
    """Put aside the rows that no fit sees, with their labels as ground truth."""
    input:
        sources("data"),
    output:
        features=f"{DATA}/test_features.npy",
        labels=f"{TRUTH}/test_labels.npy",
    log:
        f"{LOGS}/prepare_test/{{data}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("prepare_test"),
    params:
        dataset=settings("data"),
        stamps=stamps("data"),
        code=code("prepare_test"),
    script:
        "../scripts/prepare_test.py"


rule retrain:
    """Train on all rows with weights from one score table, and predict the test rows."""
    input:
        unpack(retraining_files),
    output:
        f"{LABELS}/retrained/{{model}}/{CASE}/{{scheme}}.npy",
    log:
        f"{LOGS}/retrain/{{data}}/{{labels}}/{{model}}/{CASE}/{{scheme}}.log",
    wildcard_constraints:
        scheme=r"[^/]+",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("retrain"),
    params:
        learner=settings("model"),
        seed=CONFIG.seed,
        code=code("retrain"),
    script:
        "../scripts/retrain.py"
