rule score:
    """One method's score for every sample. For GELD that is Eqs. 18-20."""
    input:
        unpack(PATHS.scoring),
    output:
        PATHS.scores,
    log:
        f"{LOGS}/score/{CASE}.log",
    priority: PROMPT
    conda:
        ENV
    resources:
        **needs("score"),
    params:
        method=lambda wildcards: CONFIG.methods[wildcards.method].dump(),
        stage=stage("score"),
    script:
        "../scripts/score.py"
