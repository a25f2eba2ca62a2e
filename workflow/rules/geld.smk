rule split:
    """Draw the M stratified folds of repeat k."""
    input:
        rows=PATHS.rows,
        labels=PATHS.labels,
    output:
        PATHS.split,
    log:
        f"{LOGS}/split/{{data}}/{{labels}}/{{split}}/k{{k}}.log",
    conda:
        ENV
    resources:
        **needs("split"),
    params:
        split=PATHS.settings("split"),
    script:
        "../scripts/split.py"


rule precompute:
    """Choose the learner if none is named, and compute what all of its fits share."""
    input:
        unpack(PATHS.precomputing),
    output:
        directory(f"{PATHS.work}/data/{{folder}}/shared/{{shared}}"),
    log:
        f"{LOGS}/precompute/{{folder}}/{{shared}}.log",
    conda:
        ENV
    threads: CONFIG.threads if CONFIG.experiments else SOLE_THREADS
    resources:
        **needs("precompute"),
    params:
        learner=PATHS.settings("shared"),
    script:
        "../scripts/precompute.py"


rule search:
    """Choose a learner's settings by five-fold cross-validation."""
    input:
        unpack(PATHS.searching),
    output:
        directory(PATHS.searched),
    log:
        f"{LOGS}/search/{{data}}/{{labels}}/{{model}}.log",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("search"),
    params:
        learner=lambda wildcards: PLAN.values(PLAN.values(wildcards.model)["search"]),
    script:
        "../scripts/search.py"


rule pretrain:
    """Train without fold m for dropout passes or, with m = 0, on all rows for a warm start."""
    input:
        unpack(PATHS.training),
        folds=PATHS.split.replace("{k}", "1"),
    output:
        f"{PATHS.pretrained}.npz",
        seconds=f"{PATHS.pretrained}.seconds",
    log:
        f"{LOGS}/pretrain/{{data}}/{{labels}}/{{split}}/{{model}}/m{{m}}.log",
    benchmark:
        f"{PATHS.pretrained}.tsv"
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("pretrain"),
    params:
        split=PATHS.settings("split"),
        learner=PATHS.settings("model"),
    script:
        "../scripts/pretrain.py"


rule train_fold:
    """Train without fold m of repeat k, and predict every sample."""
    input:
        unpack(PATHS.fold_training),
    output:
        f"{PATHS.fold}.parquet",
        **({"seconds": f"{PATHS.fold}.seconds"} if CONFIG.experiments else {}),
    log:
        f"{LOGS}/train_fold/{{data}}/{{labels}}/{{split}}/{{model}}/k{{k}}-m{{m}}.log",
    benchmark:
        f"{PATHS.fold}.tsv"
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("train_fold"),
    params:
        split=PATHS.settings("split"),
        learner=PATHS.settings("model"),
    script:
        "../scripts/train_fold.py"


# Where fits are short, one job makes the files of M jobs of `train_fold`.
for folds, batched in PLAN.repeats_to_batch(under_conda=UNDER_CONDA).items():
    stems = [PATHS.fold.replace("{m}", str(m + 1)) for m in range(folds)]

    rule:
        name:
            f"train_{folds}_folds"
        input:
            unpack(PATHS.repeat_training),
        output:
            predictions=[f"{stem}.parquet" for stem in stems],
            seconds=[f"{stem}.seconds" for stem in stems] if CONFIG.experiments else [],
        log:
            f"{LOGS}/train_fold/{{data}}/{{labels}}/{{split}}/{{model}}/k{{k}}.log",
        wildcard_constraints:
            split=any_of(sorted(batched["split"])),
            model=any_of(sorted(batched["model"])),
        conda:
            ENV
        threads: CONFIG.threads
        resources:
            **needs("train_repeat"),
        params:
            split=PATHS.settings("split"),
            learner=PATHS.settings("model"),
        script:
            "../scripts/train_fold.py"

    workflow.ruleorder(f"train_{folds}_folds", "train_fold")


rule aggregate:
    """Stream the K x M predictions into their mean (Eq. 17) and their out-of-fold mean."""
    input:
        predictions=PATHS.predictions,
        rows=PATHS.rows,
    output:
        PATHS.means,
    log:
        f"{LOGS}/aggregate/{{data}}/{{labels}}/{{split}}/{{model}}/{{repeats}}.log",
    priority: PROMPT
    conda:
        ENV
    threads: 1 if CONFIG.experiments else SOLE_THREADS
    resources:
        **needs("aggregate"),
    params:
        stage=stage("aggregate"),
    script:
        "../scripts/aggregate.py"
