rule corrupt:
    """Choose the samples to corrupt, and make the labels that training is given."""
    input:
        files=lambda wildcards: PATHS.sources(wildcards.labels, ancient),
        rows=PATHS.rows,
        clean=PATHS.clean,
    output:
        labels=PATHS.labels,
        truth=PATHS.truth,
    log:
        f"{LOGS}/corrupt/{{data}}/{{labels}}.log",
    wildcard_constraints:
        data=r"(?!own-)[^/]+",
    conda:
        ENV
    resources:
        **needs("corrupt"),
    params:
        noise=PATHS.settings("labels"),
        stamps=lambda wildcards: PLAN.stamps(wildcards.labels),
    script:
        "../scripts/corrupt.py"


rule corrupt_images:
    """Put salt and pepper on the chosen images."""
    input:
        features=PATHS.features,
        truth=rules.corrupt.output.truth,
    output:
        f"{PATHS.labelled}/features.npy",
    log:
        f"{LOGS}/corrupt_images/{{data}}/{{labels}}.log",
    conda:
        ENV
    resources:
        **needs("corrupt_images"),
    params:
        noise=PATHS.settings("labels"),
    script:
        "../scripts/corrupt_images.py"
