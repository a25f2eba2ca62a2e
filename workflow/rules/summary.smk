# Included after the experiments, because it waits for all of their results.

from geld.experiments_summary import planned_facts, summary_name

if CONFIG.experiments:
    SUMMARISED = list(map(str, TARGETS))

    rule summarise:
        """The config, seeds, input checksums and package versions behind the results."""
        input:
            SUMMARISED,
        output:
            in_output(summary_name(CONFIG)),
        log:
            f"{LOGS}/summarise.log",
        conda:
            ENV
        threads: 1
        resources:
            **needs("summarise"),
        params:
            facts=lambda wildcards: planned_facts(CONFIG, SUMMARISED),
            code=code("summarise"),
        script:
            "../scripts/summarise.py"

    TARGETS += rules.summarise.output
