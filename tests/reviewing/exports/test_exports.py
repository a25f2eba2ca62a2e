"""`geld export`, and Label Studio's answers read back."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from geld.base.text import as_text
from geld.cli import main
from geld.reviewing.results.opening import read_scores
from geld.reviewing.session.session import ReviewSession
from reviews import (
    CLASSES,
    GIVEN,
    TRUE,
    WRONG,
    changes,
    decide,
    scored,
    scored_table,
    scored_task,
    shoes,
)
from samples import coloured_images, encoded, write_files


@pytest.fixture
def table(tmp_path):
    return scored_table(tmp_path)


@pytest.fixture
def photos(tmp_path):
    true = np.where(np.arange(150) % 5, 0, 1) + np.arange(150) // 50
    images = coloured_images(true, side=16)
    files = {f"{n // 50}/{n:03}.png": encoded(images[n]) for n in range(150)}
    return scored(write_files(tmp_path / "photos", files), tmp_path / "seen", true % 3)


def export(folder, tool):
    out = folder.parent / f"{folder.name}-{tool}"
    assert main(["export", str(folder), "--to", tool, "--out", str(out)]) == 0
    return out


def for_label_studio(folder):
    out = export(folder, "label-studio")
    return json.loads(out.read_bytes()), out.with_suffix(".config.xml").read_text("utf-8")


def annotation(user=1, **choices):
    result = [
        {"from_name": name, "to_name": "sample", "type": "choices", "value": {"choices": [choice]}}
        for name, choice in choices.items()
    ]
    return {"completed_by": user, "result": result, "updated_at": "2026-01-02T03:04:05.678901Z"}


def test_the_tasks_are_the_blind_audit_and_the_undecided_flags(table):
    decide(table, 0, "drop")
    tasks, configuration = for_label_studio(table)
    order = pd.read_parquet(table / "scores.parquet")["audit_order"]
    audit = [row for row in order.nsmallest(100).index if row]
    rows = [int(task["data"]["geld_row"]) for task in tasks]
    assert rows[: len(audit)] == audit
    assert set(rows) == {*audit, *np.flatnonzero(WRONG)} - {0}
    shown = [
        [p["result"][0]["value"]["choices"][0] for p in t.get("predictions", ())] for t in tasks
    ]
    assert shown == [[] if row in audit else [CLASSES[TRUE[row]]] for row in rows]
    choices = ElementTree.fromstring(configuration).iter("Choice")
    assert [choice.get("value") for choice in choices] == [*CLASSES, "unsure", "drop"]
    assert main(["export", str(table), "--to", "fiftyone", "--out", str(table)]) == 1


def test_label_studios_export_is_read_back(table, tmp_path, capsys):
    tasks = {int(task["data"]["geld_row"]): task for task in for_label_studio(table)[0]}
    tasks[0]["annotations"] = [annotation(true_label="sneaker")]
    tasks[5]["annotations"] = [annotation(true_label="sneaker", instead="drop")]
    tasks[10]["annotations"] = [annotation(instead="unsure")]
    tasks[15]["annotations"] = [annotation(instead="drop") | {"was_cancelled": True}]
    (path := tmp_path / "project.json").write_text(json.dumps(list(tasks.values())))
    assert changes(table, path) == {0: "sneaker", 5: None}
    path.write_text(json.dumps([tasks[0]["data"] | {"true_label": "sandal", "annotator": 1}]))
    assert changes(table, path) == {5: None}
    tasks[0]["annotations"].append(annotation({"email": "b@example.test"}, instead="drop"))
    path.write_text(json.dumps([tasks[0]]))
    assert changes(table, path) is None
    assert "b@example.test" in capsys.readouterr().err
    path.write_text(json.dumps([{"data": {"text": "x"}, "annotations": []}]))
    assert changes(table, path) is None
    assert "tasks of `geld export`" in capsys.readouterr().err


def accepted(tasks):
    """The tasks that have a suggestion, as exported once somebody has submitted it unchanged."""
    suggested = (task for task in tasks if "predictions" in task)
    return [
        task | {"annotations": [annotation() | {"result": task["predictions"][0]["result"]}]}
        for task in suggested
    ]


def decisions_in(folder, records):
    (path := folder.parent / "project.json").write_text(json.dumps(records))
    session = ReviewSession(folder)
    session.journal.load("ann", path, "project.json")
    found = {
        each.row: each.label or each.action for each in session.journal.states.record.settled()
    }
    session.journal.undo("ann")
    return found


@pytest.mark.parametrize("task", ["prices", "regression", "multilabel"])
def test_suggestions_come_back_from_label_studio_as_they_went(tmp_path, task):
    folder = scored_kind(tmp_path, task)
    tasks, configuration = for_label_studio(folder)
    choices = ElementTree.fromstring(configuration).iter("Choice")
    assert not any("$" in choice.get("value") for choice in choices)
    found = decisions_in(folder, accepted(tasks))
    suggested = as_text(read_scores(folder)["suggested_label"])
    assert len(found) > 3
    assert found == suggested[list(found)].to_dict()


def scored_kind(folder, task):
    if task != "prices":
        return scored_task(folder, task)
    return scored_table(
        folder, shoes().assign(label=np.array(["$10-$20", "$20-$30", "$30+"])[GIVEN])
    )


@pytest.mark.parametrize(
    ("task", "values", "meant"),
    [
        ("regression", {"true_number": [{"number": 1.125}]}, "1.125"),
        ("regression", {"true_number": [{"number": 0}]}, "0"),
        ("regression", {"true_number": [{"number": 3}], "instead": "keep"}, "keep"),
        ("multilabel", {"true_tags": {"choices": ["warm", "calm", "dark"]}}, "calm; dark; warm"),
        ("multilabel", {"instead": "no tags"}, "[]"),
    ],
)
def test_numbers_and_tags_are_read_from_the_short_export(tmp_path, task, values, meant):
    folder = scored_task(tmp_path, task)
    given = as_text(read_scores(folder)["label"])
    data = next(t["data"] for t in for_label_studio(folder)[0] if t["data"]["given_label"] != meant)
    row = int(data["geld_row"])
    assert given[row] != meant
    assert decisions_in(folder, [data | values | {"annotator": 1}]) == {row: meant}


def test_tasks_that_exceed_one_upload_go_on_in_further_files(photos, monkeypatch, capsys):
    whole = for_label_studio(photos)[0]
    monkeypatch.setattr("geld.reviewing.exports.rows._MOST_BYTES", 50_000)
    assert main(["export", str(photos), "--to=label-studio", f"--out={photos}/../t.json"]) == 0
    files = [photos.parent / "t.json", *sorted(photos.parent.glob("t-?.json"))]
    assert "t-2.json, t-3.json" in capsys.readouterr().out
    assert max(file.stat().st_size for file in files) <= 50_001
    assert [task for file in files for task in json.loads(file.read_bytes())] == whole


@pytest.mark.parametrize("task", ["regression", "multilabel"])
def test_fiftyone_gets_numbers_and_tags_in_its_own_types(tmp_path, task):
    folder = scored_task(tmp_path, task)
    last = json.loads((export(folder, "fiftyone") / "dataset.json").read_bytes())["samples"][-1]
    wanted = read_scores(folder)["suggested_label"][last["geld_row"]]
    if task == "regression":
        assert last["suggested"] == {"_cls": "Regression", "value": pytest.approx(wanted)}
    else:
        assert [each["label"] for each in last["suggested"]["classifications"]] == list(wanted)


def test_each_of_fiftyones_samples_has_its_image(photos):
    out = export(photos, "fiftyone")
    samples = json.loads((out / "dataset.json").read_bytes())["samples"]
    assert {tag for sample in samples for tag in sample["tags"]} == {"audit", "flagged"}
    for sample in samples:
        paths = out / sample["filepath"], photos.parent / "photos" / sample["geld_id"]
        assert np.array_equal(*(np.asarray(Image.open(path)) for path in paths))


@pytest.mark.peers
def test_label_studios_own_package_accepts_the_export(table, photos, tmp_path_factory):
    from label_studio_sdk.label_interface import LabelInterface

    kinds = ("prices", "regression", "multilabel")
    for folder in (table, photos, *(scored_kind(tmp_path_factory.mktemp(k), k) for k in kinds)):
        tasks, configuration = for_label_studio(folder)
        interface = LabelInterface(configuration)
        interface.validate()
        predictions = [each for task in tasks for each in task.get("predictions", ())]
        assert all(interface.validate_task({"data": task["data"]}) for task in tasks)
        assert [interface.validate_prediction(each) for each in predictions[:3]] == [True] * 3


@pytest.mark.peers
def test_what_label_studios_own_converter_writes_is_read_back(table, tmp_path):
    from label_studio_sdk.converter import Converter
    from label_studio_sdk.label_interface import LabelInterface

    tasks, configuration = for_label_studio(table)
    (task,) = (each for each in tasks if each["data"]["geld_row"] == "0")
    regions = LabelInterface(configuration).create_regions({"true_label": "sneaker"})
    task |= {"id": 1, "annotations": [annotation() | {"result": [r._dict() for r in regions]}]}
    (path := tmp_path / "project.json").write_text(json.dumps([task]))
    Converter(configuration, None).convert_to_json_min(str(path), str(tmp_path / "min"), False)
    assert changes(table, path) == changes(table, tmp_path / "min/result.json") == {0: "sneaker"}


@pytest.mark.peers
@pytest.mark.parametrize("task", ["prices", "regression", "multilabel"])
def test_its_converter_keeps_every_kind_of_label(tmp_path, task):
    from label_studio_sdk.converter import Converter

    folder = scored_kind(tmp_path, task)
    tasks, configuration = for_label_studio(folder)
    full = [each | {"id": number} for number, each in enumerate(accepted(tasks), start=1)]
    (path := tmp_path / "full.json").write_text(json.dumps(full))
    Converter(configuration, None).convert_to_json_min(str(path), str(tmp_path / "min"), False)
    short = json.loads((tmp_path / "min/result.json").read_bytes())
    assert decisions_in(folder, short) == decisions_in(folder, full) != {}


@pytest.mark.peers
@pytest.mark.parametrize("kind", ["table", "photos"])
def test_fiftyone_opens_the_export(request, kind):
    import fiftyone as fo

    out = export(request.getfixturevalue(kind), "fiftyone")
    dataset = fo.Dataset.from_json(str(out / "dataset.json"), rel_dir=str(out))
    flagged = dataset.match_tags("flagged")
    assert (len(dataset) - len(flagged), dataset.first().suggested) == (100, None)
    assert {each.given.label != each.suggested.label for each in flagged} == {True}
    dataset.compute_metadata(skip_failures=False)
    assert dataset.min("metadata.size_bytes") > 0
    dataset.delete()
