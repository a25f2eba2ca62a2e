"""Where each step's files lie, and which of them a job reads."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from geld.learners.forms import Form
from geld.paper.pruning import Pruning
from geld.paper.remote import downloads_of
from geld.paper.weighting import needs_scores
from geld.pipeline.planning.folders import TEXT_BACKBONES
from geld.pipeline.planning.plan import Case, Plan

Wildcards = Mapping[str, Any]
Files = dict[str, Any]

CASE = "{dataset}/{noise}/{learner}/{method}/trial-{trial}"
CONSTRAINTS = {
    **dict.fromkeys(
        ["data", "labels", "split", "model", "run", "shared", "backbone", "batch", "function"],
        r"[^/]+-[0-9a-f]{10}",
    ),
    **dict.fromkeys(["dataset", "noise", "learner", "method", "experiment", "shard"], r"[^/]+"),
    **dict.fromkeys(["trial", "repeats", "k", "m"], r"\d+"),
}


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint that admits just these names."""
    return "|".join(map(re.escape, names)) or "(?!)"


class Paths:
    """Its attributes are patterns. Its methods take a job's wildcards, as input functions do."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.work = work = self.result("work")
        self.logs = f"{work}/logs"
        self.download = f"{work}/downloads/{{sha256}}"
        self.backbone = f"{work}/backbones/{{backbone}}"
        self.weights = f"{work}/weights/{{backbone}}.npz"
        self.shard = {
            "features": f"{work}/shards/{{shard}}.npy",
            "rest": f"{work}/shards/{{shard}}.npz",
        }
        self.text_backbone = f"{work}/{TEXT_BACKBONES}/{{backbone}}"
        self.text_shard = f"{work}/text_shards/{{shard}}.npy"
        self.data = f"{work}/data/{{data}}"
        self.rows, self.features = f"{self.data}/rows.npz", f"{self.data}/features.npy"
        self.prepared = {"rows": self.rows, "features": self.features} | {
            name: f"{self.data}/{name}.npy" for name in ("validation_features", "validation_labels")
        }
        self.manifest, self.terms = f"{self.data}/manifest.parquet", f"{self.data}/terms.npz"
        self.given_means = f"{self.data}/{{given}}.npz"
        self.own_means, self.encoding = f"{self.data}/means.npz", f"{self.data}/encoding.skops"
        self.batch = {
            name.partition(".")[0]: f"{work}/batches/{{batch}}/{name}"
            for name in ("manifest.parquet", "labels.npy", "features.npy", "means.npz")
        }
        self.labelled = f"{self.data}/{{labels}}"
        self.labels = f"{self.labelled}/labels.npy"
        self.searched = f"{self.labelled}/searched/{{model}}"
        self.split = f"{self.labelled}/{{split}}/k{{k}}.npy"
        folds = f"{self.labelled}/{{split}}/{{model}}"
        # These four have their times beside their output, so they lack the suffix.
        self.pretrained, self.fold = f"{folds}/weights-m{{m}}", f"{folds}/k{{k}}-m{{m}}"
        self.record = f"{self.labelled}/{{run}}/{{model}}/record"
        self.own_record = f"{folds}/{{function}}/record-{{repeats}}"
        self.means = f"{folds}/means-{{repeats}}.npz"
        self.scores = self.result(f"scores/{CASE}.parquet")
        self.retrained = f"{self.labelled}/retrained/{{model}}/{CASE}/{{scheme}}.npy"
        truth = f"{work}/truth/{{data}}"
        self.clean, self.truth = f"{truth}/clean.npz", f"{truth}/{{labels}}.npz"
        self.test_labels, self.margins = f"{truth}/test_labels.npy", f"{truth}/margins.npy"

    def result(self, path: str) -> str:
        return str(self._plan.config.folder / path)

    def own(self, pattern: str) -> str:
        """The file of that pattern in the run on a user's own data."""
        return pattern.format(**self._plan.own)

    def settings(self, wildcard: str) -> Callable[[Wildcards], dict[str, Any]]:
        """The settings behind one folder of a job's path."""
        return lambda wildcards: self._plan.values(wildcards[wildcard])

    def sources(self, key: str, mark: Callable[[str], str]) -> list[str]:
        """The downloads of a data set or noise, each with its `mark`, or its local files."""
        if downloads := downloads_of(self._plan.component(key)):
            return [mark(self.download.format(sha256=sha256)) for sha256 in downloads]
        return self._plan.local_files(key)

    def shards(self, wildcards: Wildcards) -> Files:
        keys = self._plan.values(wildcards["data"])["shards"]
        return {name: [path.format(shard=key) for key in keys] for name, path in self.shard.items()}

    def text_shards(self, wildcards: Wildcards) -> list[str]:
        keys = self._plan.values(wildcards["data"])["text_shards"]
        return [self.text_shard.format(shard=key) for key in keys]

    def shard_text_backbone(self, wildcards: Wildcards) -> str:
        return self.text_backbone.format(backbone=self._plan.values(wildcards["shard"])["backbone"])

    def uses_default_encoder(self, wildcards: Wildcards) -> bool:
        from geld.data.backbones.texts import DEFAULT_TEXT_BACKBONE

        backbone = self._plan.values(self._plan.values(wildcards["shard"])["backbone"])
        return bool(backbone["name"] == DEFAULT_TEXT_BACKBONE)

    def shard_backbone(self, wildcards: Wildcards) -> Files:
        key = self._plan.values(wildcards["shard"])["backbone"]
        return {"backbone": self.backbone.format(backbone=key)} if key else {}

    def embedding_device(self, wildcards: Wildcards) -> str | None:
        """The device in the key of a job's image backbone, if it has one."""
        key = wildcards.get("backbone") or self._plan.values(wildcards["shard"])["backbone"]
        return str(self._plan.values(key)["device"]) if key else None

    def clean_embedding(self, wildcards: Wildcards) -> list[str]:
        """For images with noise: the clean ones and their vectors, to embed only the rest."""
        data, _, labels = wildcards["folder"].partition("/")
        names = ["features.npy", f"embedded/{wildcards['backbone']}/features.npy"] if labels else []
        return [f"{self.work}/data/{data}/{name}" for name in names]

    def precomputing(self, wildcards: Wildcards) -> Files:
        files = {"features": f"{self.work}/data/{wildcards['folder']}/features.npy"}
        if wildcards["folder"] == self._plan.own.get("data"):
            names = ("rows", "labels", "manifest", "terms")
            files |= {name: self.own(getattr(self, name)) for name in names}
        elif wildcards["folder"] in self._plan.tables:
            files["terms"] = self.terms.format(data=wildcards["folder"])
        return files

    def searching(self, wildcards: Wildcards) -> Files:
        """The data as a model sees it: with its noise, and embedded if it has a backbone."""
        backbone = self._plan.values(wildcards["model"]).get("backbone")
        embedded = f"embedded/{backbone}/" if backbone else ""
        noise = self._plan.component(wildcards["labels"])
        noisy = self.labelled if noise and noise.needs_images else self.data
        files = self.prepared | {
            "features": f"{noisy}/{embedded}features.npy",
            "validation_features": f"{self.data}/{embedded}validation_features.npy",
            "labels": self.labels,
        }
        return {name: path.format(**wildcards) for name, path in files.items()}

    def training(self, wildcards: Wildcards) -> Files:
        """All that a training job may read. None of it is ground truth."""
        files, model = self.searching(wildcards), self._plan.values(wildcards["model"])
        if model["shared"]:
            folder = files["features"].removesuffix("features.npy")
            files["shared"] = f"{folder}shared/{model['shared']}"
        if "search" in model:
            files["shared"] = self.searched.format(**wildcards)
        if "pretrained" in model:
            files["start"] = self.weights.format(backbone=model["pretrained"])
        return files

    def fold_training(self, wildcards: Wildcards) -> Files:
        keys, files = dict(wildcards), self.training(wildcards)
        form = Form(**self._plan.values(keys["model"]).get("form", {}))
        if form.reuses_weights:
            keys |= {"k": 1, "m": form.start_of(keys["m"])}
            files["start"] = self.pretraining(keys, keys["m"]) + ".npz"
        return files | {"folds": self.split.format(**keys)}

    def repeat_training(self, wildcards: Wildcards) -> Files:
        return self.training(wildcards) | {"folds": self.split.format(**wildcards)}

    def method_running(self, wildcards: Wildcards) -> Files:
        """All that a method of the user's may read. None of it is ground truth."""
        seen = self.searching(wildcards)
        files = {name: seen[name] for name in ("features", "labels", "rows")}
        means = self.means.format(**wildcards)
        return files | {"means": means, "predictions": self.predictions(wildcards)}

    def pretraining(self, wildcards: Wildcards, m: int) -> str:
        """The network that a form's fold jobs start from, without its suffix."""
        keys = {**wildcards, "m": m}
        if Form(**self._plan.values(keys["model"])["form"]).warm_labels == "clean":
            keys["labels"] = self._plan.clean_labels
        return self.pretrained.format(**keys)

    def retraining(self, wildcards: Wildcards) -> Files:
        files = self.training(wildcards)
        folder = files["validation_features"].removesuffix("validation_features.npy")
        files["test_features"] = f"{folder}test_features.npy"
        if needs_scores(wildcards["scheme"]):
            files["scores"] = self.scores.format(**wildcards)
        if (pruning := Pruning.named(wildcards["scheme"])) and pruning.needs_flags:
            files["means"] = self.scoring(wildcards)["record"]
        return files

    def folds(self, wildcards: Wildcards, suffix: str) -> list[str]:
        return [
            self.fold.format(**wildcards, k=k + 1, m=m + 1) + suffix
            for k in range(int(wildcards["repeats"]))
            for m in range(self._plan.values(wildcards["split"])["folds"])
        ]

    def predictions(self, wildcards: Wildcards) -> list[str]:
        return self.folds(wildcards, ".parquet")

    def scoring(self, wildcards: Wildcards) -> Files:
        keys = self._plan.wildcards(Case.of(wildcards))
        record = f"{self.record}.npz" if "run" in keys else self.means
        if "function" in keys:
            record = f"{self.own_record}.npz"
        files = {"record": record, "rows": self.rows, "labels": self.labels}
        return {name: path.format(**keys) for name, path in files.items()}

    def _reference(self) -> Files:
        files = {"manifest": self.manifest, "labels": self.labels, "means": self.means}
        return {f"reference_{name}": self.own(path) for name, path in files.items()}

    def batch_judging(self, wildcards: Wildcards) -> Files:
        """The batch's own shards, and all that is kept of the reference."""
        own, batch = self._plan.own, {"data": wildcards["batch"]}
        files = {f"shard_{name}": paths for name, paths in self.shards(batch).items()}
        files |= {"sentences": self.text_shards(batch), "models": self.folds(own, ".skops")}
        return (
            files | self.training(own) | self._reference() | {"encoding": self.own(self.encoding)}
        )

    def own_scoring(self, _: Wildcards) -> Files:
        settings = self._plan.input.scored.files.settings
        files = {"rows": self.rows, "labels": self.labels, "manifest": self.manifest}
        given = self.given_means if settings.predictions else self.own_means
        files |= {"features": self.features, "means": self.means if settings.trains else given}
        if settings.reference:
            files |= self.batch
        else:
            files["terms"] = self.terms
        shared = self._plan.values(self._plan.own["model"])["shared"]
        if shared and settings.trains:
            files["shared"] = f"{self.data}/shared/{shared}"
        if self._plan.own["backbone"]:
            files["backbone"] = self.backbone
        if self._plan.own["text_backbone"]:
            files["text_backbone"] = self.text_backbone.format(backbone="{text_backbone}")
        files = {name: self.own(path) for name, path in files.items()}
        return files | (self._reference() if settings.reference else {})
