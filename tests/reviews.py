"""Results folders that are made in process, from predictions that know the truth."""

import numpy as np
import pandas as pd

from geld.base.files import save_arrays
from geld.cli import main
from geld.core.prepared import save_extras
from geld.data.backbones.embedding import embed_images
from geld.data.input_files import InputFiles
from geld.data.preparation import prepare
from geld.data.settings import Score
from geld.reviewing.results.opening import Results
from geld.reviewing.results.scoring import write_scores
from geld.reviewing.session.answers import RowAnswer
from geld.reviewing.session.selection import Query
from geld.reviewing.session.session import ReviewSession
from geld.reviewing.web.offline import write_report
from samples import blobs, read
from tasks import as_lists, measurements, tagged, voted

CLASSES = np.array(["ankle boot", "sandal", "sneaker"])
FEATURES, TRUE = blobs(300)
WRONG = np.arange(300) % 5 == 0
GIVEN = (TRUE + WRONG) % 3
"""So each of three confusions has 20 rows."""


def shoes():
    frame = pd.DataFrame(FEATURES.astype(float).round(3), columns=list("abcdef"))
    return frame.assign(name=[f"shoe-{n:03}" for n in range(300)], label=CLASSES[GIVEN])


def scored_table(folder, frame=None, true=TRUE, out="out", **flags):
    (shoes() if frame is None else frame).to_csv(folder / f"{out}.csv", index=False)
    return scored(folder / f"{out}.csv", folder / out, true, **{"id": "name"} | flags)


def scored(source, folder, true, **flags):
    """`true` has each row's number, its marks, or the position of its class."""
    settings, samples = Score(input=source, **flags), read(source, **flags)
    decoded = embed_images(samples.content, 8, None) if samples.kind == "images" else None
    prepared, found = prepare(samples, None, 2, decoded), InputFiles.of(settings)
    names = ["rows.npz", "labels.npy", "manifest.parquet", "means.npz", "features.npy"]
    files = {name.split(".")[0]: str(folder / "work" / name) for name in names}
    prepared.rows.save(files["rows"])
    prepared.data.save(files["features"], files["labels"])
    prepared.manifest.save(files["manifest"])
    save_extras(files.setdefault("terms", str(folder / "work" / "terms.npz")), prepared.data)
    target, true = prepared.rows.target, np.asarray(true)[prepared.manifest.scored]
    means = target.summand(_predictions(target.task, target.width, true))
    save_arrays(files["means"], {"mean_log_probs": means, "out_of_fold_log_probs": means})
    images = samples.content if samples.kind == "images" else []
    facts = {"run_id": found.run_id, "config": settings.model_dump(mode="json")}
    facts["input"] = {
        "name": source.name,
        "sha256": found.checksums[0],
        "state": found.state(images),
    }
    facts["input"]["relative_path"] = f"../{source.name}"
    facts["method"] = {"learner": "linear", "backbone": None, "repeats": 1, "folds": 2, "seed": 0}
    write_scores(folder, files, samples, facts)
    return folder


def _predictions(task, width, true):
    rng = np.random.default_rng(0)
    if task == "regression":
        return np.column_stack([true + rng.normal(size=len(true)), np.ones(len(true))])
    if task == "multilabel":
        return np.where(true, 4, -4) + rng.normal(size=true.shape)
    return np.log(0.3 * rng.dirichlet([3] * width, len(true)) + 0.7 * np.eye(width)[true])


def task_table(task):
    """A table of that task with named rows, its true labels, and its flags."""
    features, given, true = {"regression": measurements, "multilabel": tagged, "votes": voted}[
        task
    ]()
    frame = features.round(3).assign(name=[f"row-{n:03}" for n in range(len(features))])
    if task == "votes":
        true = np.unique(true, return_inverse=True)[1]
        return frame.join(given), true, {"task": task, "label": "vote_*"}
    labels = given if task == "regression" else list(map("|".join, as_lists(given)))
    return frame.assign(label=labels), true, {"task": task}


def scored_task(folder, task):
    frame, true, flags = task_table(task)
    return scored_table(folder, frame, true, **flags)


def report(folder):
    write_report(folder / "report.html", folder / "report_pages", Results.open(folder))
    return folder / "report.html"


def decide(session, row, decision, label="", reviewer="ann", **more):
    """`overrules` names the reviewers whose answers this one settles."""
    session = session if isinstance(session, ReviewSession) else ReviewSession(session)
    session.journal.catch_up()
    history = session.journal.states.record.history.get(row, ())
    names = more.get("overrules", ())
    more["overrules"] = [(each.reviewer, each.time) for each in history if each.reviewer in names]
    session.decide(reviewer, RowAnswer(row=row, decision=decision, label=label, **more))


def listed(session, **query):
    stamp = str(np.random.default_rng().random())
    return session.page(Query(**query), stamp, 0, 500)["items"]


def applied(folder, *arguments):
    """The label of each id after `geld apply`, or None if that refuses."""
    out = folder.parent / "corrected.csv"
    out.unlink(missing_ok=True)
    if main(["apply", str(folder), "--out", str(out), *map(str, arguments)]):
        return None
    frame = pd.read_csv(out, dtype=str, keep_default_na=False)
    return dict(zip(frame["name"], frame["label"], strict=True))


def changes(folder, *arguments):
    """What `geld apply` does to the shoes, by row: a new label, or None for a dropped row."""
    if (labels := applied(folder, *arguments)) is None:
        return None
    before = enumerate(shoes()[["name", "label"]].to_numpy())
    return {row: labels.get(name) for row, (name, label) in before if labels.get(name) != label}
