# The examples take less time to compute than Matplotlib to import, so there are just two jobs, and
# each draws the examples for itself.


def theory_setting(key):
    return lambda wildcards: getattr(CONFIG.experiments[experiments("theory")[0]], key)


def theory_table(name):
    stem = in_output(f"tables/theory/{name}")
    csv = report(f"{stem}.csv", caption=f"../report/theory_{name}.rst", category="Theory")
    return [csv, f"{stem}.md", f"{stem}.tex"]


def theory_figure(name):
    stem = in_output(f"figures/{name}")
    png = report(f"{stem}.png", caption=f"../report/{name}.rst", category="Theory")
    return [f"{stem}.pdf", png]


if experiments("theory"):

    rule check_theory:
        """Definitions 2-5, the assumptions and the propositions, measured on the examples."""
        output:
            optima=theory_table("optima"),
            samples=theory_table("samples"),
            assumptions=theory_table("assumptions"),
            propositions=theory_table("propositions"),
            correlations=theory_table("correlations"),
        log:
            f"{LOGS}/check_theory.log",
        conda:
            ENV
        params:
            scaling=theory_setting("scaling"),
            trials=theory_setting("trials"),
            seed=CONFIG.seed,
            code=code("check_theory"),
        script:
            "../scripts/check_theory.py"

    rule plot_theory:
        """Figures 1-7."""
        output:
            **{f"figure_0{n}": theory_figure(f"figure_0{n}") for n in range(1, 8)},
            focal=theory_table("focal"),
        log:
            f"{LOGS}/plot_theory.log",
        conda:
            ENV
        params:
            scaling=theory_setting("scaling"),
            seed=CONFIG.seed,
            code=code("plot_theory"),
        script:
            "../scripts/plot_theory.py"

    TARGETS += [*rules.check_theory.output, *rules.plot_theory.output]
