rule train_baseline:
    """Train once on all rows, and record what the baselines that share this run will score."""
    input:
        unpack(training_files),
    output:
        f"{LABELS}/{{run}}/{{model}}/record.npz",
    log:
        f"{LOGS}/train_baseline/{{data}}/{{labels}}/{{run}}/{{model}}.log",
    benchmark:
        f"{LABELS}/{{run}}/{{model}}/record.tsv"
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("train_baseline"),
    params:
        run=settings("run"),
        learner=settings("model"),
        code=code("train_baseline"),
    script:
        "../scripts/train_baseline.py"
