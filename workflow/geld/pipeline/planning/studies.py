"""What each experiment's tables and figures are made from."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from geld.paper.experiments.base import Exhibit
from geld.paper.experiments.claims import EVIDENCE, Claims
from geld.paper.experiments.retraining import Retraining
from geld.paper.methods.geld import Geld
from geld.paper.weighting import needs_scores
from geld.pipeline.planning.exhibits import THEORY_FIGURES
from geld.pipeline.planning.paths import Files, Paths, Wildcards
from geld.pipeline.planning.plan import Case, Plan


class Studies:
    def __init__(self, plan: Plan, paths: Paths) -> None:
        self._plan, self._paths = plan, paths
        self._studies: dict[str, dict[str, Any]] = {}
        self.tables, self.figures = (
            [name for name, each in plan.experiments.items() if made in getattr(each, "makes", ())]
            for made in ("table", "figure")
        )
        self.claims = self.of_kind("claims")
        self.with_models = [name for name in self.of_kind("detection") if self._geld_cases(name)]

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, each in self._plan.experiments.items() if each.kind == kind]

    def study(self, wildcards: Wildcards) -> dict[str, Any]:
        """An experiment with its cases and their files, as plain values."""
        name = wildcards["experiment"]
        if name not in self._studies:
            exhibit = self._exhibit(name)
            entries = [
                self._describe(case)
                | {"files": {each: self._file(each, case, exhibit) for each in exhibit.reads}}
                for case in self._plan.cases(name)
            ]
            for dataset in () if entries else exhibit.datasets:
                data = self._plan.add_data(dataset)
                files = {
                    each: getattr(self._paths, each).format(data=data) for each in exhibit.reads
                }
                titles = {"dataset": self._plan.config.datasets[dataset].title_as(dataset)}
                entries.append({"names": {"dataset": dataset}, "titles": titles, "files": files})
            self._studies[name] = {
                "experiment": exhibit.model_dump(mode="json"),
                "entries": entries,
            }
        return self._studies[name]

    def files(self, wildcards: Wildcards) -> list[str]:
        entries = self.study(wildcards)["entries"]
        return sorted(_flat([list(entry["files"].values()) for entry in entries]))

    def evidence(self, _: Wildcards) -> dict[str, dict[str, Any]]:
        """The studies that the claims read."""
        names = filter(self._plan.experiments.__contains__, EVIDENCE)
        return {name: self.study({"experiment": name}) for name in names}

    def evidence_files(self, wildcards: Wildcards) -> list[str]:
        return sorted(
            _flat([self.files({"experiment": name}) for name in self.evidence(wildcards)])
        )

    def caption(self, wildcards: Wildcards) -> str:
        experiment = self._plan.experiments[wildcards["experiment"]]
        assert isinstance(experiment, Exhibit | Claims)
        return experiment.full_caption()

    def models(self, wildcards: Wildcards) -> list[dict[str, Any]]:
        return list(map(self._describe, self._geld_cases(wildcards["experiment"])))

    def model_files(self, wildcards: Wildcards) -> Files:
        paths, cases = self._paths, self._geld_cases(wildcards["experiment"])
        patterns = {"records": paths.means, "labels": paths.labels, "truths": paths.truth}
        return {
            name: [pattern.format(**self._plan.wildcards(case)) for case in cases]
            for name, pattern in patterns.items()
        }

    def sections(self, captions: Path) -> list[dict[str, str]]:
        """The title, caption, figure and table of each result, in the config's order."""
        sections = []
        for name, experiment in self._plan.experiments.items():
            if isinstance(experiment, Exhibit | Claims):
                sections.append({"name": name, "caption": experiment.full_caption()})
            else:
                texts = {
                    each: (captions / f"{each}.rst").read_text("utf-8") for each in THEORY_FIGURES
                }
                sections += [{"name": each, "caption": text} for each, text in texts.items()]
        for section in sections:
            if (name := section["name"]) in self.tables:
                section["table"] = f"work/tables/{name}.html"
            if name in self.figures or name not in self.tables:
                section["figure"] = f"figures/{name}.png"
        return sections

    def _exhibit(self, name: str) -> Exhibit:
        exhibit = self._plan.experiments[name]
        assert isinstance(exhibit, Exhibit)
        return exhibit

    def _geld_cases(self, experiment: str) -> list[Case]:
        methods = self._plan.config.methods
        return [
            each for each in self._plan.cases(experiment) if isinstance(methods[each.method], Geld)
        ]

    def _describe(self, case: Case) -> dict[str, Any]:
        config = self._plan.config
        method, noise = config.methods[case.method], config.noises[case.noise]
        titles = {
            "dataset": config.datasets[case.dataset].title_as(case.dataset),
            "noise": noise.title_as(case.noise),
            "method": method.title_as(case.method),
        }
        facts = {"method": method.dump(), "has_own_learner": method.learner is not None}
        return {"names": asdict(case), "titles": titles, "noise": noise.dump(), **facts}

    def _file(self, name: str, case: Case, exhibit: Exhibit) -> Any:
        """What an exhibit calls `name`, for one of its cases: a path, or a list of paths."""
        keys = self._plan.wildcards(case)
        if name == "record":
            return self._paths.scoring(keys)["record"]
        if name == "times":
            return self._timed_jobs(case, keys)
        if name == "predictions":
            assert isinstance(exhibit, Retraining)
            keys["model"] = self._plan.model_of(case, exhibit.final_learner or case.learner)
            # Weights that need no scores give one model for every method.
            shared = keys | dict.fromkeys(["dataset", "noise", "learner", "method"], "any")
            return [
                self._paths.retrained.format(
                    **(keys if needs_scores(each) else shared), scheme=each
                )
                for each in exhibit.schemes(self._plan.config.methods[case.method])
            ]
        return getattr(self._paths, name).format(**keys)

    def _timed_jobs(self, case: Case, keys: Wildcards) -> list[list[str]]:
        """The files with the times of a case's jobs, in stages that each wait for the last."""
        paths, method = self._paths, self._plan.config.methods[case.method]
        if "run" in keys:
            return [[paths.record.format(**keys) + ".seconds"]]
        starts: list[int] = []
        if isinstance(method, Geld) and method.reuses_weights:
            starts = sorted({method.start_of(m + 1) for m in range(method.folds)})
        pretraining = [paths.pretraining(keys, m) + ".seconds" for m in starts]
        stages = [pretraining, paths.folds(keys, ".seconds")]
        if "function" in keys:
            stages.append([paths.own_record.format(**keys) + ".seconds"])
        return stages


def _flat(nested: str | list[Any]) -> set[str]:
    return {nested} if isinstance(nested, str) else set().union(*map(_flat, nested))
