"""What the summaries record of how their results came about."""

from pathlib import Path
from typing import Any

from geld.base.files import file_checksum
from geld.base.version import __version__
from geld.paper.experiments.base import Grid
from geld.paper.remote import downloads_of
from geld.pipeline.config import SECTIONS, Config
from geld.pipeline.planning.plan import Plan
from geld.reviewing.results.folder import EXPERIMENTS_FORMAT, SECOND_SUMMARY, summary_format
from geld.steps.stages import package_versions
from geld.steps.summary import input_facts

FORMAT_VERSION = 1


def planned_input_facts(plan: Plan) -> dict[str, Any]:
    """What the summary says of a user's input, with the checksums that only a plan knows."""
    config, scored, learnt = plan.config, plan.input.scored, plan.input.learnt
    execution = {"device": config.device, "threads": config.threads}
    facts = input_facts(scored.files, scored.state, config.folder, config.seed, execution)
    if scored.files.settings.reference:
        facts["checksums"].update(
            zip(("reference", "trusted"), learnt.files.checksums, strict=False)
        )
    if code := plan.values(plan.own["model"]).get("code"):
        facts["checksums"]["learner"] = code
    return facts


def summary_name(config: Config) -> str:
    """A folder's summary.json is that of its scores, if it has any."""
    taken = config.score is not None or summary_format(config.folder) == "summary"
    return SECOND_SUMMARY if taken else "summary.json"


def planned_facts(config: Config, results: list[str]) -> dict[str, Any]:
    """What is known before any job has run. It reads no input, since every job plans again."""
    left_out, experiments = config.left_out(), list(config.runnable().values())
    inputs: list[dict[str, str]] = []
    for section in SECTIONS:
        for name in sorted(_used(config, experiments, section)):
            component, user = getattr(config, section)[name], {"used_by": f"{section}.{name}"}
            for sha256, url in downloads_of(component).items():
                inputs.append(user | {"url": url, "sha256": sha256})
            for files in component.local_files().values():
                inputs += [user | {"path": str(file)} for file in files]
    trials = max((getattr(each, "trials", 1) for each in experiments), default=0)
    return {
        "config": config.model_dump(mode="json"),
        "seeds": {"seed": config.seed, "trials": list(range(1, trials + 1))},
        "inputs": inputs,
        "left_out": left_out,
        "results": sorted(Path(file).relative_to(config.folder).as_posix() for file in results),
    }


def _used(config: Config, experiments: list[Any], section: str) -> set[str]:
    names = {name for each in experiments for name in getattr(each, section, ())}
    if section == "noises":
        names = {
            noise for each in experiments if isinstance(each, Grid) for _, noise in each.settings()
        }
    if section == "learners":
        names |= {config.methods[name].learner for name in _used(config, experiments, "methods")}
        names |= {getattr(each, "final_learner", None) for each in experiments}
    return names - {None}


def summarise(facts: dict[str, Any]) -> dict[str, Any]:
    paths = {entry["path"] for entry in facts["inputs"] if "path" in entry}
    checksums = {path: {"sha256": file_checksum(Path(path))} for path in paths}
    return {
        "format": EXPERIMENTS_FORMAT,
        "version": FORMAT_VERSION,
        "geld": __version__,
        **facts,
        "inputs": [entry | checksums.get(entry.get("path"), {}) for entry in facts["inputs"]],
        "packages": package_versions(),
    }
