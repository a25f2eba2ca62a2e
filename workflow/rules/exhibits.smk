# The tables and figures of the experiments. Nothing else reads the ground truth.

TABLES, FIGURES = exhibits("table"), exhibits("figure")
WITH_MODELS = [name for name in experiments("detection") if geld_cases(name)]
CASE_FILES = {
    "scores": rules.score.output[0],
    "labels": GIVEN,
    "rows": PREPARED["rows"],
    "features": PREPARED["features"],
    "truth": rules.corrupt.output.truth,
    "test_labels": rules.prepare_test.output.labels,
    "margins": f"{TRUTH}/margins.npy",
}


rule measure_margins:
    """Each sample's margin under an RBF SVM that is tuned on the true labels."""
    input:
        features=PREPARED["features"],
        truth=rules.prepare.output.truth,
    output:
        CASE_FILES["margins"],
    log:
        f"{LOGS}/measure_margins/{{data}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("measure_margins"),
    params:
        seed=CONFIG.seed,
        code=code("measure_margins"),
    script:
        "../scripts/measure_margins.py"


rule make_table:
    """An experiment's results, with mean and deviation over the trials."""
    input:
        study_files,
    output:
        csv=report(
            in_output("tables/{experiment}.csv"),
            caption="../report/exhibit.rst",
            category="{experiment}",
        ),
        md=in_output("tables/{experiment}.md"),
        tex=in_output("tables/{experiment}.tex"),
        html=f"{WORK}/tables/{{experiment}}.html",
    log:
        f"{LOGS}/make_table/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(TABLES),
    conda:
        ENV
    threads: 1
    resources:
        **needs("make_table"),
    params:
        study=lambda wildcards: study_of(wildcards.experiment),
        caption=lambda wildcards: CONFIG.experiments[wildcards.experiment].full_caption(),
        published=file_checksum(PUBLISHED_FILE),
        code=code("make_table"),
    script:
        "../scripts/make_table.py"


rule make_figure:
    """An experiment's figure, with its caption."""
    input:
        study_files,
    output:
        pdf=in_output("figures/{experiment}.pdf"),
        png=report(
            in_output("figures/{experiment}.png"),
            caption="../report/exhibit.rst",
            category="{experiment}",
        ),
    log:
        f"{LOGS}/make_figure/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(FIGURES),
    conda:
        ENV
    threads: 1
    resources:
        **needs("make_figure"),
    params:
        study=lambda wildcards: study_of(wildcards.experiment),
        caption=lambda wildcards: CONFIG.experiments[wildcards.experiment].full_caption(),
        code=code("make_figure"),
    script:
        "../scripts/make_figure.py"


rule evaluate_models:
    """Held-out accuracy, mean bias and mean variance of the fold models."""
    input:
        records=of_geld_cases(rules.aggregate.output[0]),
        labels=of_geld_cases(GIVEN),
        truths=of_geld_cases(CASE_FILES["truth"]),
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
        experiment=any_of(WITH_MODELS),
    conda:
        ENV
    threads: 1
    resources:
        **needs("evaluate_models"),
    params:
        entries=lambda wildcards: list(map(PLAN.describe, geld_cases(wildcards.experiment))),
        code=code("evaluate_models"),
    script:
        "../scripts/evaluate_models.py"


TARGETS += expand(rules.make_table.output[:3], experiment=TABLES)
TARGETS += expand(rules.make_figure.output, experiment=FIGURES)
TARGETS += expand(rules.evaluate_models.output, experiment=WITH_MODELS)
