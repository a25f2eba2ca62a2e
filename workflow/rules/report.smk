from geld.experiments_summary import summary_name

if CONFIG.experiments:
    # In a folder that has scores, report.html is theirs.
    PAGE = "report.html" if summary_name(CONFIG) == "summary.json" else "experiments.html"

    rule report_experiments:
        """One page with every figure and table, and what was left out."""
        input:
            TARGETS.copy(),
            expand(rules.make_table.output.html, experiment=TABLES),
        output:
            in_output(PAGE),
        log:
            f"{LOGS}/report_experiments.log",
        conda:
            ENV
        threads: 1
        resources:
            **needs("report_experiments"),
        params:
            name=CONFIG.name,
            sections=lambda wildcards: report_sections(),
            left_out=lambda wildcards: CONFIG.left_out(),
            code=code("report_experiments"),
        script:
            "../scripts/report_experiments.py"

    TARGETS += rules.report_experiments.output


if workflow.is_main_process:
    for name, how in CONFIG.left_out().items():
        print(f"Note: {name} is left out. {how}", file=sys.stderr)
