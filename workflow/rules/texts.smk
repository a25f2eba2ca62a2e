# The prose of a user's table, from the sentence encoder's files to its vectors.


rule fetch_text_backbone:
    """Download the sentence encoder once, at the revision that its folder names."""
    output:
        directory(PATHS.text_backbone),
    log:
        f"{LOGS}/fetch_text_backbone/{{backbone}}.log",
    conda:
        ENV
    resources:
        **needs("fetch_text_backbone"),
    params:
        backbone=PATHS.settings("backbone"),
    script:
        "../scripts/fetch_text_backbone.py"


# Any encoder but the default one has last digits that depend on its threads.
rule embed_texts:
    """Run the frozen sentence encoder on a shard of the distinct texts."""
    input:
        PATHS.shard_text_backbone,
    output:
        PATHS.text_shard,
    log:
        f"{LOGS}/embed_texts/{{shard}}.log",
    conda:
        ENV
    threads: lambda wildcards: SOLE_THREADS if PATHS.uses_default_encoder(wildcards) else CONFIG.threads
    resources:
        **needs("embed_texts"),
    params:
        shard=PATHS.settings("shard"),
    script:
        "../scripts/embed_texts.py"
