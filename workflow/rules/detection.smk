rule score:
    """One method's score for every sample. For GELD that is Eqs. 18-20."""
    input:
        record=case_record,
        rows=of_case(rules.prepare.output.rows),
        labels=of_case(rules.corrupt.output.labels),
    output:
        in_output(f"scores/{CASE}.parquet"),
    log:
        f"{LOGS}/score/{CASE}.log",
    conda:
        ENV
    params:
        method=lambda wildcards: CONFIG.methods[wildcards.method].dump(),
        code=code("score"),
    script:
        "../scripts/score.py"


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
    conda:
        ENV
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
    conda:
        ENV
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
    conda:
        ENV
    params:
        methods=methods,
        code=code("plot_detection"),
    script:
        "../scripts/plot_detection.py"
