rule fetch_backbone:
    """Download the backbone once, at the revision and side that its folder names."""
    output:
        directory(PATHS.backbone),
    log:
        f"{LOGS}/fetch_backbone/{{backbone}}.log",
    conda:
        ENV
    resources:
        **needs("fetch_backbone"),
    params:
        backbone=PATHS.settings("backbone"),
    script:
        "../scripts/fetch_backbone.py"


rule embed:
    """Decode images, and run a frozen backbone on them if there is one."""
    input:
        unpack(PATHS.shard_backbone),
    output:
        **PATHS.shard,
    log:
        f"{LOGS}/embed/{{shard}}.log",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("embed"),
    params:
        shard=lambda wildcards: wildcards.get("shard") and PLAN.values(wildcards.shard),
        device=PATHS.embedding_device,
    script:
        "../scripts/embed.py"


use rule embed as embed_data with:
    input:
        backbone=PATHS.backbone,
        images=f"{PATHS.work}/data/{{folder}}/{{part}}.npy",
        clean=PATHS.clean_embedding,
    output:
        features=f"{PATHS.work}/data/{{folder}}/embedded/{{backbone}}/{{part}}.npy",
    log:
        f"{LOGS}/embed_data/{{folder}}/{{backbone}}/{{part}}.log",
    wildcard_constraints:
        part=r"(validation_|test_)?features",
    resources:
        **needs("embed_data"),


rule export_weights:
    """Turn a downloaded network into a learner's initial weights."""
    input:
        PATHS.backbone,
    output:
        PATHS.weights,
    log:
        f"{LOGS}/export_weights/{{backbone}}.log",
    conda:
        ENV
    resources:
        **needs("export_weights"),
    script:
        "../scripts/export_weights.py"
