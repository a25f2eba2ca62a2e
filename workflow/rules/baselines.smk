rule train_baseline:
    """Train once on all rows, and record what the baselines that share this run will score."""
    input:
        unpack(PATHS.training),
    output:
        f"{PATHS.record}.npz",
        seconds=f"{PATHS.record}.seconds",
    log:
        f"{LOGS}/train_baseline/{{data}}/{{labels}}/{{run}}/{{model}}.log",
    benchmark:
        f"{PATHS.record}.tsv"
    priority: 1  # One such job completes a result, where GELD needs K x M.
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


rule run_method:
    """Call a method of the user's on the features, the given labels and the fold predictions."""
    input:
        unpack(PATHS.method_running),
    output:
        f"{PATHS.own_record}.npz",
        seconds=f"{PATHS.own_record}.seconds",
    log:
        f"{LOGS}/run_method/{{data}}/{{labels}}/{{split}}/{{model}}/{{function}}/{{repeats}}.log",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("run_method"),
    params:
        method=PATHS.settings("function"),
    script:
        "../scripts/run_method.py"
