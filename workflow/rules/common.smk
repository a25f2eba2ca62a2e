# Folders, and the functions that look the inputs and settings of a job up in the plan.

import re


def in_output(path):
    return str(CONFIG.folder / path)


WORK = in_output("work")
DATA = f"{WORK}/data/{{data}}"
LABELS = f"{DATA}/{{labels}}"
SPLIT = f"{LABELS}/{{split}}"
FOLDS = f"{SPLIT}/{{model}}"
# Data sets of experiments and users' own data have other rules, but the same files.
PREPARED = {
    "rows": f"{DATA}/rows.npz",
    "features": f"{DATA}/features.npy",
    "validation_features": f"{DATA}/validation_features.npy",
    "validation_labels": f"{DATA}/validation_labels.npy",
}
GIVEN = f"{LABELS}/labels.npy"
TRUTH = f"{WORK}/truth/{{data}}"
LOGS = f"{WORK}/logs"
TARGETS = []  # Each rule file adds the results that the config asks of it.
CASE = "{dataset}/{noise}/{learner}/{method}/trial-{trial}"


wildcard_constraints:
    **dict.fromkeys(["data", "labels", "split", "model", "run", "shared"], r"[^/]+-[0-9a-f]{10}"),
    **dict.fromkeys(["dataset", "noise", "learner", "method", "experiment"], r"[^/]+"),
    **dict.fromkeys(["trial", "repeats", "k", "m"], r"\d+"),


def settings(wildcard):
    """The settings behind one folder of a job's path."""
    return lambda wildcards: PLAN.values(wildcards[wildcard])


def stamps(wildcard):
    return lambda wildcards: PLAN.stamps(wildcards[wildcard])


def sources(wildcard):
    """The download of a data set or noise, or its local files."""

    def files(wildcards):
        key = wildcards[wildcard]
        # A download is named by its checksum, so fetching it from another address changes nothing.
        downloads = [ancient(f"{WORK}/downloads/{sha256}") for sha256 in PLAN.checksums(key)]
        return downloads + PLAN.local_files(key)

    return files


def training_files(wildcards):
    """All that a training job may read. None of it is under TRUTH."""
    folder = LABELS if PLAN.corrupts_images(wildcards.labels) else DATA
    model = PLAN.values(wildcards.model)
    files = PREPARED | {"features": f"{folder}/features.npy", "labels": GIVEN}
    if model["shared"]:
        files["shared"] = f"{folder}/shared/{model['shared']}"
    return {name: path.format(**wildcards) for name, path in files.items()}


def precompute_files(wildcards):
    data = wildcards.folder.split("/")[0]
    files = {"features": f"{WORK}/data/{wildcards.folder}/features.npy"}
    if "settings" not in PLAN.values(wildcards.shared):
        files |= {"rows": PREPARED["rows"], "ledger": rules.prepare_own.output.ledger}
    return {name: path.format(data=data) for name, path in files.items()}


def fold_predictions(wildcards):
    return [
        rules.train_fold.output[0].format(**wildcards, k=k + 1, m=m + 1)
        for k in range(int(wildcards.repeats))
        for m in range(PLAN.values(wildcards.split)["folds"])
    ]


def of_case(path):
    """The file of that pattern behind one score table."""
    return lambda wildcards: path.format(**PLAN.wildcards(Case.of(wildcards)))


def case_record(wildcards):
    maker = rules.aggregate if PLAN.is_geld(Case.of(wildcards)) else rules.train_baseline
    return of_case(maker.output[0])(wildcards)


def cases(experiment, geld_only=False):
    return [case for case in PLAN.cases(experiment) if PLAN.is_geld(case) or not geld_only]


def of_cases(path, geld_only=False):
    """The file of that pattern behind each score table of an experiment."""
    return lambda wildcards: [
        path.format(**PLAN.wildcards(case)) for case in cases(wildcards.experiment, geld_only)
    ]


def case_names(geld_only=False):
    return lambda wildcards: [vars(case) for case in cases(wildcards.experiment, geld_only)]


def methods(wildcards):
    names = CONFIG.experiments[wildcards.experiment].methods
    return {name: CONFIG.methods[name].dump() for name in names}


def experiments(kind):
    return [name for name, experiment in CONFIG.experiments.items() if experiment.kind == kind]


def any_of(names):
    """A wildcard constraint that admits just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def own(path):
    """The file of that pattern in the run on a user's own data."""
    return path.format(**OWN.wildcards)


def backbone_folder(wildcards):
    key = PLAN.values(wildcards.shard)["backbone"]
    return [rules.fetch_backbone.output[0].format(backbone=key)] if key else []


def shards(wildcards):
    return expand(rules.embed.output, shard=PLAN.values(wildcards.data)["shards"])


def final_files(wildcards):
    if OWN.predictions:
        return {"means": rules.aggregate_given.output[0]}
    shared = PLAN.values(OWN.wildcards["model"])["shared"]
    files = {"means": own(rules.aggregate.output[0])}
    return files | ({"shared": own(f"{DATA}/shared/{shared}")} if shared else {})
