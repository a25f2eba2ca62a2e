DETECTIONS = experiments("detection")


rule evaluate:
    """Precision, recall and F1 at each r, with mean and deviation over the trials."""
    input:
        scores=of_cases(rules.score.output[0]),
        truths=of_cases(rules.corrupt.output.truth),
    output:
        csv=report(
            in_output("tables/{experiment}.csv"),
            caption="../report/detection_table.rst",
            category="{experiment}",
        ),
        md=in_output("tables/{experiment}.md"),
        tex=in_output("tables/{experiment}.tex"),
    log:
        f"{LOGS}/evaluate/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(DETECTIONS),
    conda:
        ENV
    threads: 1
    resources:
        **needs("evaluate"),
    params:
        cases=case_names(),
        methods=methods,
        r=lambda wildcards: list(CONFIG.experiments[wildcards.experiment].r),
        code=code("evaluate"),
    script:
        "../scripts/evaluate.py"


rule evaluate_models:
    """Held-out accuracy, mean bias and mean variance of the fold models."""
    input:
        records=of_cases(rules.aggregate.output[0], geld_only=True),
        labels=of_cases(rules.corrupt.output.labels, geld_only=True),
        truths=of_cases(rules.corrupt.output.truth, geld_only=True),
    output:
        csv=report(
            in_output("tables/models/{experiment}.csv"),
            caption="../report/models_table.rst",
            category="{experiment}",
            subcategory="Fold models",
        ),
        md=in_output("tables/models/{experiment}.md"),
        tex=in_output("tables/models/{experiment}.tex"),
    log:
        f"{LOGS}/evaluate_models/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(DETECTIONS),
    conda:
        ENV
    threads: 1
    resources:
        **needs("evaluate_models"),
    params:
        cases=case_names(geld_only=True),
        methods=methods,
        code=code("evaluate_models"),
    script:
        "../scripts/evaluate_models.py"


rule plot_detection:
    """F1 against r."""
    input:
        rules.evaluate.output.csv,
    output:
        pdf=in_output("figures/{experiment}.pdf"),
        png=report(
            in_output("figures/{experiment}.png"),
            caption="../report/detection_figure.rst",
            category="{experiment}",
        ),
    log:
        f"{LOGS}/plot_detection/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(DETECTIONS),
    conda:
        ENV
    threads: 1
    resources:
        **needs("plot_detection"),
    params:
        methods=methods,
        code=code("plot_detection"),
    script:
        "../scripts/plot_detection.py"


TARGETS += expand([*rules.evaluate.output, *rules.plot_detection.output], experiment=DETECTIONS)
TARGETS += expand(
    rules.evaluate_models.output,
    experiment=[name for name in DETECTIONS if cases(name, geld_only=True)],
)
