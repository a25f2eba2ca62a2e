rule corrupt:
    """Choose the samples to corrupt, and make the labels that training is given."""
    input:
        files=sources("labels"),
        rows=rules.prepare.output.rows,
        clean=rules.prepare.output.truth,
    output:
        labels=GIVEN,
        truth=f"{TRUTH}/{{labels}}.npz",
    log:
        f"{LOGS}/corrupt/{{data}}/{{labels}}.log",
    wildcard_constraints:
        data=r"(?!own-)[^/]+",
    conda:
        ENV
    threads: 1
    resources:
        **needs("corrupt"),
    params:
        noise=settings("labels"),
        stamps=stamps("labels"),
        code=code("corrupt"),
    script:
        "../scripts/corrupt.py"


rule corrupt_images:
    """Put salt and pepper on the chosen images."""
    input:
        features=rules.prepare.output.features,
        truth=rules.corrupt.output.truth,
    output:
        f"{LABELS}/features.npy",
    log:
        f"{LOGS}/corrupt_images/{{data}}/{{labels}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("corrupt_images"),
    params:
        noise=settings("labels"),
        code=code("corrupt_images"),
    script:
        "../scripts/corrupt_images.py"
