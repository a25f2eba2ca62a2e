from geld.weighting.schemes import scheme_names

WEIGHTINGS = experiments("weighting")
SCHEMES = {name: scheme_names(CONFIG.experiments[name].drop) for name in WEIGHTINGS}


rule prepare_test:
    """Put aside the validation rows that no fit sees, with their labels as ground truth."""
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
        unpack(training_files),
        scores=rules.score.output[0],
        test_features=rules.prepare_test.output.features,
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


rule evaluate_weighting:
    """Test accuracy of each scheme, with mean and deviation over the trials."""
    input:
        predictions=lambda wildcards: [
            rules.retrain.output[0].format(**PLAN.wildcards(case), scheme=scheme)
            for case in cases(wildcards.experiment)
            for scheme in SCHEMES[wildcards.experiment]
        ],
        labels=of_cases(rules.prepare_test.output.labels),
    output:
        csv=report(
            in_output("tables/{experiment}.csv"),
            caption="../report/weighting_table.rst",
            category="{experiment}",
        ),
        md=in_output("tables/{experiment}.md"),
        tex=in_output("tables/{experiment}.tex"),
        pdf=in_output("figures/{experiment}.pdf"),
        png=report(
            in_output("figures/{experiment}.png"),
            caption="../report/weighting_figure.rst",
            category="{experiment}",
        ),
    log:
        f"{LOGS}/evaluate_weighting/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(WEIGHTINGS),
    conda:
        ENV
    threads: 1
    resources:
        **needs("evaluate_weighting"),
    params:
        cases=case_names(),
        methods=methods,
        schemes=lambda wildcards: SCHEMES[wildcards.experiment],
        code=code("evaluate_weighting"),
    script:
        "../scripts/evaluate_weighting.py"


TARGETS += expand(rules.evaluate_weighting.output, experiment=WEIGHTINGS)
