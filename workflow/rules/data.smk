# A download is named by its checksum, so it is `ancient`: fetching it again changes nothing.


rule download:
    """Fetch a file, with retries. It appears only once its checksum is right."""
    output:
        PATHS.download,
    log:
        f"{LOGS}/download/{{sha256}}.log",
    conda:
        ENV
    resources:
        **needs("download"),
    params:
        url=lambda wildcards: PLAN.urls[wildcards.sha256],
    script:
        "../scripts/download.py"


rule prepare:
    """Turn a source into arrays that can be mapped. A data set's labels go aside as ground truth."""
    input:
        lambda wildcards: PATHS.sources(wildcards.data, ancient),
    output:
        **PATHS.prepared,
        truth=PATHS.clean,
    log:
        f"{LOGS}/prepare/{{data}}.log",
    wildcard_constraints:
        data=r"(?!own-|table-)[^/]+",
    conda:
        ENV
    resources:
        **needs("prepare"),
    params:
        data=PATHS.settings("data"),
        stamps=lambda wildcards: PLAN.stamps(wildcards.data),
    script:
        "../scripts/prepare.py"


rule prepare_table:
    """Encode a data set of the user's as `geld score` would. Its true labels go aside."""
    input:
        unpack(PATHS.shards),
        sentences=PATHS.text_shards,
    output:
        **PATHS.prepared,
        terms=PATHS.terms,
        truth=PATHS.clean,
    log:
        f"{LOGS}/prepare_table/{{data}}.log",
    wildcard_constraints:
        data=r"table-[^/]+",
    conda:
        ENV
    resources:
        **needs("prepare_table"),
    params:
        data=PATHS.settings("data"),
    script:
        "../scripts/prepare_table.py"
