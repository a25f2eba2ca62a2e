rule fetch_backbone:
    """Download the backbone once, and choose the side at which it sees the images."""
    output:
        directory(BACKBONE),
    log:
        f"{LOGS}/fetch_backbone/{{backbone}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("fetch_backbone"),
    params:
        backbone=settings("backbone"),
        code=code("fetch_backbone"),
    script:
        "../scripts/fetch_backbone.py"


rule embed_data:
    """Run a frozen backbone on an experiment's images."""
    input:
        backbone=BACKBONE,
        images=f"{WORK}/data/{{folder}}/{{part}}.npy",
        clean=clean_embedding,
    output:
        f"{WORK}/data/{{folder}}/embedded/{{backbone}}/{{part}}.npy",
    log:
        f"{LOGS}/embed_data/{{folder}}/{{backbone}}/{{part}}.log",
    wildcard_constraints:
        part=r"(validation_|test_)?features",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("embed_data"),
    params:
        code=code("embed_data"),
    script:
        "../scripts/embed_data.py"


rule export_weights:
    """Turn a downloaded network into a learner's initial weights."""
    input:
        BACKBONE,
    output:
        f"{WORK}/weights/{{backbone}}.npz",
    log:
        f"{LOGS}/export_weights/{{backbone}}.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("export_weights"),
    params:
        code=code("export_weights"),
    script:
        "../scripts/export_weights.py"
