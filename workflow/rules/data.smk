rule download:
    """Fetch a file, with retries. It appears only once its checksum is right."""
    output:
        f"{WORK}/downloads/{{sha256}}",
    log:
        f"{LOGS}/download/{{sha256}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("download"),
    params:
        url=lambda wildcards: PLAN.url(wildcards.sha256),
    script:
        "../scripts/download.py"


rule prepare:
    """Turn a source into arrays that can be mapped, and put its labels aside as ground truth."""
    input:
        sources("data"),
    output:
        **PREPARED,
        truth=f"{TRUTH}/clean.npz",
    log:
        f"{LOGS}/prepare/{{data}}.log",
    wildcard_constraints:
        data=r"(?!own-)[^/]+",
    conda:
        ENV
    threads: 1
    resources:
        **needs("prepare"),
    params:
        dataset=settings("data"),
        stamps=stamps("data"),
        code=code("prepare"),
    script:
        "../scripts/prepare.py"
