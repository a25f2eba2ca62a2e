# A user's own data, from its files to the prepared data, and from the fold models to the report.


rule embed:
    """Decode a shard of the images, and run the backbone on them if there is one."""
    input:
        backbone_folder,
    output:
        f"{WORK}/shards/{{shard}}.npz",
    log:
        f"{LOGS}/embed/{{shard}}.log",
    conda:
        ENV
    threads: CONFIG.threads
    resources:
        **needs("embed"),
    params:
        shard=settings("shard"),
        code=code("embed"),
    script:
        "../scripts/embed.py"


rule prepare_own:
    """Check the labels, encode the features, and find the copies."""
    input:
        shards,
    output:
        **PREPARED,
        labels=GIVEN.replace("{labels}", OWN.wildcards["labels"]),
        ledger=f"{DATA}/ledger.parquet",
    log:
        f"{LOGS}/prepare/{{data}}.log",
    wildcard_constraints:
        data=r"own-[^/]+",
    conda:
        ENV
    threads: SOLE_THREADS
    resources:
        **needs("prepare_own"),
        # Not a parameter, or raising K would prepare and train everything again.
        predictions_files=OWN.n_files,
    params:
        data=settings("data"),
        code=code("prepare_own"),
    script:
        "../scripts/prepare_own.py"


rule aggregate_given:
    """Stream predictions files that were made elsewhere into their means."""
    input:
        rows=own(PREPARED["rows"]),
        ledger=own(rules.prepare_own.output.ledger),
    output:
        own(f"{DATA}/{OWN.given}.npz"),
    log:
        f"{LOGS}/aggregate_given.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("aggregate_given"),
    params:
        files=lambda wildcards: list(map(str, OWN.predictions)),
        code=code("aggregate_given"),
    script:
        "../scripts/aggregate_given.py"


rule score_own:
    """GELD, the estimate of wrong labels, and the summary."""
    input:
        unpack(final_files),
        rows=own(PREPARED["rows"]),
        labels=own(GIVEN),
        ledger=own(rules.prepare_own.output.ledger),
    output:
        parquet=in_output("scores.parquet"),
        csv=in_output("scores.csv"),
        summary=in_output("summary.json"),
        # Only the latest run's marker exists, so going back to earlier settings is noticed too.
        marker=f"{WORK}/current/{OWN.key}",
    log:
        f"{LOGS}/score_own.log",
    conda:
        ENV
    threads: SOLE_THREADS
    resources:
        **needs("score_own"),
    params:
        facts=lambda wildcards: OWN.facts(),
        checksums=PLAN.values(OWN.data)["checksums"],
        learner=lambda wildcards: OWN.learner and OWN.learner.dump(),
        code=code("score_own"),
    script:
        "../scripts/score_own.py"


rule report_own:
    """The offline report in which reviewers mark their decisions."""
    input:
        scores=rules.score_own.output.parquet,
        summary=rules.score_own.output.summary,
        ledger=own(rules.prepare_own.output.ledger),
    output:
        report=in_output("report.html"),
        pages=directory(in_output("report_pages")),
    log:
        f"{LOGS}/report_own.log",
    conda:
        ENV
    threads: 1
    resources:
        **needs("report_own"),
    params:
        checksums=PLAN.values(OWN.data)["checksums"],
        code=code("report_own"),
    script:
        "../scripts/report_own.py"


TARGETS += [*rules.score_own.output, *rules.report_own.output]
