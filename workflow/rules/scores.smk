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
    threads: 1
    resources:
        **needs("score"),
    params:
        method=lambda wildcards: CONFIG.methods[wildcards.method].dump(),
        code=code("score"),
    script:
        "../scripts/score.py"
