# The prose of a user's table, from the sentence encoder's files to its vectors.


from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE


def text_threads(wildcards):
    """Any encoder but the default one has last digits that depend on its threads."""
    backbone = PLAN.values(PLAN.values(wildcards.shard)["backbone"])["name"]
    return SOLE_THREADS if backbone == DEFAULT_TEXT_BACKBONE else CONFIG.threads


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
    threads: text_threads
    resources:
        **needs("embed_texts"),
    params:
        shard=PATHS.settings("shard"),
    script:
        "../scripts/embed_texts.py"
