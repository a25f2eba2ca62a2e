# The examples take less time to compute than Matplotlib to import, so there are just two jobs, and
# each draws the examples for itself.

from functools import partial

from geld.pipeline.planning import exhibits

theory_report = partial(report, category="Theory")
THEORY_TABLES = {
    name: [
        theory_report(PATHS.result(f"tables/theory/{name}.csv"), f"../report/theory_{name}.rst"),
        PATHS.result(f"tables/theory/{name}.md"),
        PATHS.result(f"tables/theory/{name}.tex"),
    ]
    for name in exhibits.THEORY_TABLES
}
THEORY_FIGURES = {
    name: [
        PATHS.result(f"figures/{name}.pdf"),
        theory_report(PATHS.result(f"figures/{name}.png"), f"../report/{name}.rst"),
    ]
    for name in exhibits.THEORY_FIGURES
}


if STUDIES.of_kind("theory"):
    THEORY = CONFIG.experiments[STUDIES.of_kind("theory")[0]]

    rule check_theory:
        """Definitions 2-5, the assumptions and the propositions, measured on the examples."""
        output:
            optima=THEORY_TABLES["optima"],
            samples=THEORY_TABLES["samples"],
            assumptions=THEORY_TABLES["assumptions"],
            propositions=THEORY_TABLES["propositions"],
            correlations=THEORY_TABLES["correlations"],
        log:
            f"{LOGS}/check_theory.log",
        conda:
            ENV
        resources:
            **needs("check_theory"),
        params:
            scaling=THEORY.scaling,
            trials=THEORY.trials,
            seed=CONFIG.seed,
            stage=stage("theory"),
        script:
            "../scripts/check_theory.py"

    rule plot_theory:
        """Figures 1-7."""
        output:
            **THEORY_FIGURES,
            focal=THEORY_TABLES["focal"],
        log:
            f"{LOGS}/plot_theory.log",
        conda:
            ENV
        resources:
            **needs("plot_theory"),
        params:
            scaling=THEORY.scaling,
            seed=CONFIG.seed,
            stage=stage("theory") | stage("present"),
        script:
            "../scripts/plot_theory.py"

    TARGETS += [
        PATHS.result(file)
        for file in exhibits.exhibit_files(CONFIG)[STUDIES.of_kind("theory")[0]]
    ]
