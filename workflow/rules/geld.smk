rule split:
    """Draw the M stratified folds of repeat k."""
    input:
        rows=PREPARED["rows"],
        labels=GIVEN,
    output:
        f"{SPLIT}/k{{k}}.npy",
    log:
        f"{LOGS}/split/{{data}}/{{labels}}/{{split}}/k{{k}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("split"),
    params:
        split=settings("split"),
        code=code("split"),
    script:
        "../scripts/split.py"


rule precompute:
    """Choose the learner if none is named, and compute what all of its fits share."""
    input:
        unpack(precompute_files),
    output:
        directory(f"{WORK}/data/{{folder}}/shared/{{shared}}"),
    log:
        f"{LOGS}/precompute/{{folder}}/{{shared}}.log",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("precompute"),
    params:
        learner=settings("shared"),
        code=code("precompute"),
    script:
        "../scripts/precompute.py"


rule search:
    """Choose a learner's settings by five-fold cross-validation."""
    input:
        unpack(search_files),
    output:
        directory(f"{LABELS}/searched/{{model}}"),
    log:
        f"{LOGS}/search/{{data}}/{{labels}}/{{model}}.log",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("search"),
    params:
        learner=lambda wildcards: PLAN.values(PLAN.values(wildcards.model)["search"]),
        code=code("search"),
    script:
        "../scripts/search.py"


rule pretrain:
    """Train without fold m for dropout passes or, with m = 0, on all rows for a warm start."""
    input:
        unpack(training_files),
        folds=FIRST_SPLIT,
    output:
        f"{FOLDS}/weights-m{{m}}.npz",
    log:
        f"{LOGS}/pretrain/{{data}}/{{labels}}/{{split}}/{{model}}/m{{m}}.log",
    benchmark:
        f"{FOLDS}/weights-m{{m}}.tsv"
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("pretrain"),
    params:
        split=settings("split"),
        learner=settings("model"),
        code=code("pretrain"),
    script:
        "../scripts/pretrain.py"


rule train_fold:
    """Train without fold m of repeat k, and predict every sample."""
    input:
        unpack(fold_files),
    output:
        f"{FOLDS}/k{{k}}-m{{m}}.parquet",
    log:
        f"{LOGS}/train_fold/{{data}}/{{labels}}/{{split}}/{{model}}/k{{k}}-m{{m}}.log",
    benchmark:
        f"{FOLDS}/k{{k}}-m{{m}}.tsv"
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("train_fold"),
    params:
        split=settings("split"),
        learner=settings("model"),
        code=code("train_fold"),
    script:
        "../scripts/train_fold.py"


rule aggregate:
    """Stream the K x M predictions into their mean (Eq. 17) and their out-of-fold mean."""
    input:
        predictions=fold_predictions,
        rows=PREPARED["rows"],
    output:
        f"{FOLDS}/means-{{repeats}}.npz",
    log:
        f"{LOGS}/aggregate/{{data}}/{{labels}}/{{split}}/{{model}}/{{repeats}}.log",
    conda:
        ENV
    threads: 1 if CONFIG.experiments else SOLE_THREADS
    resources:
        **needs("aggregate"),
    params:
        code=code("aggregate"),
    script:
        "../scripts/aggregate.py"
