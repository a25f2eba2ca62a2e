"""Rank your own table, images or embeddings by difficulty, and flag the wrong labels."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from geld.base.errors import PREFIX
from geld.base.files import save_text
from geld.cli.options import add_running_arguments, read_config, running_flags
from geld.cli.outcome import outcome
from geld.core.tasks import TARGETS
from geld.data.settings import Score
from geld.detect.findings import excess
from geld.learners.choice import named_learner
from geld.learners.own import Python
from geld.pipeline.config import load_config
from geld.pipeline.launch import run_workflow
from geld.pipeline.recovery import claimed
from geld.review.folder import check_folder, keep_sheet, read_summary

TOO_MANY_FLAGS = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "What follows -- goes to Snakemake: geld score INPUT --out DIR -- --dry-run"
    add = parser.add_argument
    add("input", metavar="INPUT", help="a table, a folder of images, or a .npz file")
    add("--out", type=Path, required=True, metavar="DIR", help="folder for results")
    add("--task", choices=list(TARGETS), help="what a label is (default: classification)")
    add("--decisions", action="append", metavar="FILE", help="rows that people checked; repeatable")
    add(
        "--fail-above",
        type=_share,
        metavar="RATE",
        help="exit with status 3 if a larger share of the rows is flagged, such as 0.05 or 5%%",
    )
    add("--missing-label", action="append", metavar="VALUE", help="means no label; repeatable")
    add = parser.add_argument_group("tables").add_argument
    add(
        "--label",
        action="append",
        metavar="COL",
        help="column of labels (default: the one named label); for multilabel and votes it may be "
        "repeated, or a pattern such as 'tag_*'",
    )
    add("--annotator", metavar="COL", help="column of who voted, if each line is one vote on --id")
    add("--id", metavar="COL", help="column of ids (default: the row's number, from 0)")
    add("--group", metavar="COL", help="column whose equal values keep rows in one fold")
    add("--image", metavar="COL", help="column of image paths or encoded images")
    add("--text", action="append", metavar="COL", help="column of text to embed; repeatable")
    add("--ignore", action="append", metavar="COL", help="column that is no feature; repeatable")
    add(
        "--no-header",
        dest="header",
        action="store_const",
        const=False,
        help="the table has no column names, so COL is a position, from 1",
    )
    add("--sheet", metavar="NAME", help="sheet of a workbook")
    add("--encoding", metavar="NAME", help="of text files, such as cp1252 (default: UTF-8)")
    add = parser.add_argument_group("models").add_argument
    add("--trusted", metavar="PATH", help="samples with verified labels, in the form of INPUT")
    add("--learner", metavar="NAME", help="a learner, or FILE.py:FACTORY (default: by the input)")
    add("--backbone", metavar="NAME", help="Hugging Face id or folder to embed images, or none")
    add("--text-backbone", metavar="NAME", help="the same for text (default: all-MiniLM-L6-v2)")
    add("--predictions", metavar="DIR", help="predictions files made elsewhere; trains nothing")
    add("--probabilities", metavar="FILE", help="one out-of-sample N x C matrix; trains nothing")
    add("--reference", metavar="PATH", help="judge INPUT by models that learn from PATH alone")
    add("--repeats", type=int, metavar="K", help="independent splits (default: 5)")
    add("--folds", type=int, metavar="M", help="folds in each split (default: 6)")
    add("--mu", type=float, help="weight of the variance (default: 1)")
    add("--seed", type=int, help="root of all random streams (default: 0)")
    add_running_arguments(parser, "further settings; flags override them")


def _share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def run(options: Namespace) -> int | None:
    out: Path = options.out.expanduser()
    flags = running_flags(options)
    config, values = out / "work" / "config.json", _config(options, out)
    limit = values["score"].pop("fail_above")  # A failed job could not give its own status.
    with claimed(out):
        save_text(config, json.dumps(values, indent=2))
        if not run_workflow(config, out, flags, options.passed_on):
            return None
        if options.passed_on and not (out / "summary.json").exists():
            print("Done, without scores. Run again without the options after -- to get them.")
            return None
        print("\n".join(outcome(summary := read_summary(out), out)))
    if limit is not None and (line := excess(summary, limit)):
        print(PREFIX + line, file=sys.stderr)
        return TOO_MANY_FLAGS
    return None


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
    values |= {"seed": options.seed} if "seed" in given else {}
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
