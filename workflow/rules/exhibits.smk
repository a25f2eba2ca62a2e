# The tables and figures of the experiments. Nothing else reads the ground truth.

from geld.base.files import file_checksum
from geld.paper.published import PUBLISHED_FILE

TABLE_FILES = {
    "csv": report(
        PATHS.result("tables/{experiment}.csv"),
        caption="../report/exhibit.rst",
        category="{experiment}",
    ),
    "md": PATHS.result("tables/{experiment}.md"),
    "tex": PATHS.result("tables/{experiment}.tex"),
    "html": f"{PATHS.work}/tables/{{experiment}}.html",
}


rule measure_margins:
    """Each sample's margin under an RBF SVM that is tuned on the true labels."""
    input:
        features=PATHS.features,
        truth=PATHS.clean,
    output:
        PATHS.margins,
    log:
        f"{LOGS}/measure_margins/{{data}}.log",
    conda:
        ENV
    resources:
        **needs("measure_margins"),
    params:
        seed=CONFIG.seed,
        stage=stage("train"),
    script:
        "../scripts/measure_margins.py"


rule make_table:
    """An experiment's results, with mean and deviation over the trials."""
    input:
        STUDIES.files,
    output:
        **TABLE_FILES,
    log:
        f"{LOGS}/make_table/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(sorted({*STUDIES.tables} - {*STUDIES.claims})),
    priority: PROMPT
    conda:
        ENV
    resources:
        **needs("make_table"),
    params:
        study=STUDIES.study,
        caption=STUDIES.caption,
        published=file_checksum(PUBLISHED_FILE),
        stage=stage("present"),
    script:
        "../scripts/make_table.py"


rule judge_claims:
    """Whether each of the paper's claims holds on these results."""
    input:
        STUDIES.evidence_files,
    output:
        **TABLE_FILES,
    log:
        f"{LOGS}/judge_claims/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(STUDIES.claims),
    conda:
        ENV
    resources:
        **needs("judge_claims"),
    params:
        studies=STUDIES.evidence,
        choice=lambda wildcards: PLAN.experiments[wildcards.experiment].choice(),
        caption=STUDIES.caption,
        stage=stage("present"),
    script:
        "../scripts/judge_claims.py"


rule make_figure:
    """An experiment's figure, with its caption."""
    input:
        STUDIES.files,
    output:
        pdf=PATHS.result("figures/{experiment}.pdf"),
        png=report(
            PATHS.result("figures/{experiment}.png"),
            caption="../report/exhibit.rst",
            category="{experiment}",
        ),
    log:
        f"{LOGS}/make_figure/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(STUDIES.figures),
    priority: PROMPT
    conda:
        ENV
    resources:
        **needs("make_figure"),
    params:
        study=STUDIES.study,
        caption=STUDIES.caption,
        stage=stage("present"),
    script:
        "../scripts/make_figure.py"


rule evaluate_models:
    """Held-out accuracy, mean bias and mean variance of the fold models."""
    input:
        unpack(STUDIES.model_files),
    output:
        csv=report(
            PATHS.result("tables/models/{experiment}.csv"),
            caption="../report/models_table.rst",
            category="{experiment}",
            subcategory="Fold models",
        ),
        md=PATHS.result("tables/models/{experiment}.md"),
        tex=PATHS.result("tables/models/{experiment}.tex"),
    log:
        f"{LOGS}/evaluate_models/{{experiment}}.log",
    wildcard_constraints:
        experiment=any_of(STUDIES.with_models),
    conda:
        ENV
    resources:
        **needs("evaluate_models"),
    params:
        entries=STUDIES.models,
        stage=stage("present"),
    script:
        "../scripts/evaluate_models.py"


# These are plain paths, because `expand` refuses a rule's outputs once they are in a remote storage.
for pattern, names, suffixes in (
    ("tables/{name}.{suffix}", STUDIES.tables, ["csv", "md", "tex"]),
    ("figures/{name}.{suffix}", STUDIES.figures, ["pdf", "png"]),
    ("tables/models/{name}.{suffix}", STUDIES.with_models, ["csv", "md", "tex"]),
):
    TARGETS += [PATHS.result(file) for file in expand(pattern, name=names, suffix=suffixes)]
