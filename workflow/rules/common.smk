# Folders, and the functions that look the inputs and settings of a job up in the plan.

import re
from functools import cache

from geld.files import file_checksum
from geld.forms import Form
from geld.published import PUBLISHED_FILE
from geld.weighting.schemes import needs_scores


def in_output(path):
    return str(CONFIG.folder / path)


WORK = in_output("work")
DATA = f"{WORK}/data/{{data}}"
LABELS = f"{DATA}/{{labels}}"
SPLIT = f"{LABELS}/{{split}}"
FOLDS = f"{SPLIT}/{{model}}"
FIRST_SPLIT = f"{SPLIT}/k1.npy"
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
BACKBONE = f"{WORK}/backbones/{{backbone}}"
TARGETS = []  # Each rule file adds the results that the config asks of it.
CASE = "{dataset}/{noise}/{learner}/{method}/trial-{trial}"


wildcard_constraints:
    **dict.fromkeys(
        ["data", "labels", "split", "model", "run", "shared", "backbone"], r"[^/]+-[0-9a-f]{10}"
    ),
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


def data_files(wildcards):
    """The data as a model sees it: with its noise, and embedded if it has a backbone."""
    backbone = PLAN.values(wildcards.model).get("backbone")
    embedded = f"embedded/{backbone}/" if backbone else ""
    noisy = LABELS if PLAN.corrupts_images(wildcards.labels) else DATA
    return PREPARED | {
        "features": f"{noisy}/{embedded}features.npy",
        "validation_features": f"{DATA}/{embedded}validation_features.npy",
        "labels": GIVEN,
    }


def filled(files, wildcards):
    return {name: path.format(**wildcards) for name, path in files.items()}


def search_files(wildcards):
    return filled(data_files(wildcards), wildcards)


def training_files(wildcards):
    """All that a training job may read. None of it is under TRUTH."""
    files, model = data_files(wildcards), PLAN.values(wildcards.model)
    if model["shared"]:
        files["shared"] = (
            files["features"].removesuffix("features.npy") + f"shared/{model['shared']}"
        )
    if "search" in model:
        files["shared"] = rules.search.output[0]
    if "pretrained" in model:
        files["start"] = rules.export_weights.output[0].format(backbone=model["pretrained"])
    return filled(files, wildcards)


def fold_files(wildcards):
    form = Form(**PLAN.values(wildcards.model).get("form", {}))
    files = {"folds": FIRST_SPLIT if form.reuses_weights else rules.split.output[0]}
    if form.reuses_weights:
        files["start"] = rules.pretrain.output[0].replace("{m}", str(form.start_of(wildcards.m)))
    return training_files(wildcards) | filled(files, wildcards)


def retraining_files(wildcards):
    files = training_files(wildcards)
    files["test_features"] = files["validation_features"].removesuffix("validation_features.npy")
    files["test_features"] += "test_features.npy"
    if needs_scores(wildcards.scheme):
        files["scores"] = rules.score.output[0].format(**wildcards)
    return files


def clean_embedding(wildcards):
    """For images with noise: the clean ones and their vectors, which need no second embedding."""
    data, _, labels = wildcards.folder.partition("/")
    names = ["features.npy", f"embedded/{wildcards.backbone}/features.npy"] if labels else []
    return [f"{WORK}/data/{data}/{name}" for name in names]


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


def geld_cases(experiment):
    return [case for case in PLAN.cases(experiment) if PLAN.is_geld(case)]


def of_geld_cases(path):
    """The file of that pattern behind each of an experiment's GELD scores."""
    return lambda wildcards: [
        path.format(**PLAN.wildcards(case)) for case in geld_cases(wildcards.experiment)
    ]


def case_file(name, case, experiment):
    """What an exhibit calls `name`, for one of its cases: a path, or a list of paths."""
    keys = PLAN.wildcards(case)
    if name == "record":
        return case_record(keys)
    if name == "times":
        return timed_jobs(case, keys)
    if name == "predictions":
        return [retrained(case, experiment, scheme) for scheme in experiment.schemes()]
    return CASE_FILES[name].format(**keys)


def timed_jobs(case, keys):
    """The benchmark files of a case's training, in stages that each wait for the last."""
    if not PLAN.is_geld(case):
        return [[rules.train_baseline.benchmark.format(**keys)]]
    method = CONFIG.methods[case.method]
    folds = range(1, method.folds + 1)
    paths = [
        rules.train_fold.benchmark.format(**keys, k=k + 1, m=m)
        for k in range(method.repeats)
        for m in folds
    ]
    starts = sorted({method.start_of(m) for m in folds}) if method.reuses_weights else []
    return [[rules.pretrain.benchmark.format(**keys, m=m) for m in starts], paths]


def retrained(case, experiment, scheme):
    keys = PLAN.wildcards(case)
    keys["model"] = PLAN.model_of(case, experiment.final_learner or case.learner)
    if not needs_scores(scheme):  # Then one model serves every method.
        keys |= dict.fromkeys(["dataset", "noise", "learner", "method"], "any")
    return rules.retrain.output[0].format(**keys, scheme=scheme)


@cache
def study_of(name):
    """An experiment with its cases and their files, as plain values."""
    experiment = CONFIG.experiments[name]
    entries = [
        PLAN.describe(case)
        | {"files": {each: case_file(each, case, experiment) for each in experiment.reads}}
        for case in PLAN.cases(name)
    ]
    for dataset in () if entries else experiment.datasets:
        data = PLAN.add_data(dataset)
        files = {each: CASE_FILES[each].format(data=data) for each in experiment.reads}
        entries.append(PLAN.describe_dataset(dataset) | {"files": files})
    return {"experiment": experiment.model_dump(mode="json"), "entries": entries}


def study_files(wildcards):
    named = (list(entry["files"].values()) for entry in study_of(wildcards.experiment)["entries"])
    return sorted(set(flatten(list(named))))


def experiments(kind):
    return [name for name, experiment in PLAN.experiments.items() if experiment.kind == kind]


def exhibits(made):
    """The experiments that make a table, or a figure."""
    return [name for name, each in PLAN.experiments.items() if made in getattr(each, "makes", ())]


def report_sections():
    """The title, caption, figure and table of each result, in the config's order."""
    sections = []
    for name, experiment in PLAN.experiments.items():
        if experiment.kind == "theory":
            captions = {each: ROOT / f"workflow/report/{each}.rst" for each in THEORY_FIGURES}
            sections += [
                {"name": each, "caption": file.read_text("utf-8"), "figure": f"figures/{each}.png"}
                for each, file in captions.items()
            ]
            continue
        sections.append({"name": name, "caption": experiment.full_caption()})
        if name in FIGURES:
            sections[-1]["figure"] = f"figures/{name}.png"
        if name in TABLES:
            sections[-1]["table"] = f"work/tables/{name}.html"
    return sections


def any_of(names):
    """A wildcard constraint that admits just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


def own(path):
    """The file of that pattern in the run on a user's own data."""
    return path.format(**OWN.wildcards)


def start_own():
    try:
        remark = OWN.start(Path(own(PREPARED["rows"])))
    except GeldError as error:
        sys.exit(cause(error))
    if remark:
        print(remark, file=sys.stderr)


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
