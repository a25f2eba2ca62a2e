"""What `geld score` does with its arguments."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from geld.base.errors import PREFIX, GeldError
from geld.base.files import save_text
from geld.cli.options import read_config, running_flags
from geld.cli.outcome import outcome
from geld.data.settings import Score
from geld.detect.findings import excess
from geld.learners.choice import named_learner
from geld.learners.own import Python
from geld.pipeline.config import load_config
from geld.pipeline.launch.run import run_workflow
from geld.pipeline.launch.supervision import Supervised
from geld.reviewing.results.folder import check_folder, claimed, keep_sheet, read_summary
from geld.steps.saved_reference import is_saved_reference

TOO_MANY_FLAGS = 3


def run(options: Namespace, engine: Supervised) -> int | None:
    out: Path = options.out.expanduser()
    running_flags(options)  # A fault in them is reported before the folder is touched.
    values = _config(options, out)
    limit = values["score"].pop("fail_above")  # A failed job could not give its own status.
    with claimed(out):
        if not _made_results(values, out, options, engine):
            return None
        if options.passed_on and not (out / "summary.json").exists():
            print("Done, without scores. Run again without the options after -- to get them.")
            return None
        print("\n".join(outcome(summary := read_summary(out), out)))
    if limit is not None and (line := excess(summary, limit)):
        print(PREFIX + line, file=sys.stderr)
        return TOO_MANY_FLAGS
    return None


def _made_results(
    values: dict[str, Any], out: Path, options: Namespace, engine: Supervised
) -> bool:
    """False if Snakemake was asked for something else than a run."""
    reference = values["score"]["reference"]
    if reference and is_saved_reference(Path(reference)):
        from geld.api.run.folder import score_with_saved_reference

        if options.passed_on or options.profile:
            raise GeldError("a saved reference needs no jobs, so Snakemake's options do not apply.")
        score_with_saved_reference(Score(**values["score"]), out, values["device"], options.mu)
        return True
    save_text(config := out / "work" / "config.json", json.dumps(values, indent=2))
    return run_workflow(engine, config, out, running_flags(options), options.passed_on)


def _config(options: Namespace, out: Path) -> dict[str, Any]:
    """The checked config, with every path absolute, because Snakemake works in `out`."""
    values = {} if options.config is None else read_config(options.config)
    given = {key: value for key, value in vars(options).items() if value is not None}
    if len(given.get("label", ())) == 1:
        given["label"] = given["label"][0]
    section = values.get("score") or {}
    if isinstance(section, dict):
        section = section | {key: given[key] for key in Score.model_fields if key in given}
    values |= {"score": section, "experiments": {}, "output": "."}
    values |= {key: given[key] for key in ("seed", "device") if key in given}
    config = load_config(values)
    assert config.score is not None
    # The run replaces scores.csv, so decisions that were typed into it are read from a copy.
    sheet = (out / "scores.csv").resolve()
    files = tuple(
        keep_sheet(out).resolve() if each == sheet else each for each in config.score.decisions
    )
    config = config.model_copy(
        update={"score": config.score.model_copy(update={"decisions": files})}
    )
    assert config.score is not None
    check_folder(out, config.score)
    resolved = config.model_dump(
        mode="json", include={"seed", "device", "threads", "checkpoint_seconds", "score", "output"}
    )
    for key in ("backbone", "text_backbone"):
        if (name := getattr(config.score, key)) and Path(name).expanduser().is_dir():
            resolved["score"][key] = str(Path(name).expanduser().resolve())
    if config.score.learner is not None:
        learner = named_learner(config.score.learner, config.learners)
        if isinstance(learner, Python):
            learner.load_factory()
            learner = learner.model_copy(update={"path": learner.path.resolve()})
        resolved["learners"] = {learner.kind: learner.dump()}
        resolved["score"]["learner"] = learner.kind
    return resolved
