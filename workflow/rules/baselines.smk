rule train_baseline:
    """Train once on all rows, and record what the baselines that share this run will score."""
    input:
        unpack(PATHS.training),
    output:
        f"{PATHS.record}.npz",
    log:
        f"{LOGS}/train_baseline/{{data}}/{{labels}}/{{run}}/{{model}}.log",
    benchmark:
        f"{PATHS.record}.tsv"
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("train_baseline"),
    params:
        run=PATHS.settings("run"),
        learner=PATHS.settings("model"),
    script:
        "../scripts/train_baseline.py"
