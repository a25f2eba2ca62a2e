"""What the report's files hold, and how large they get."""

import base64
import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from browser import chromium
from geld.core.bands import band_limits, trichotomy
from geld.review.report.lists import RowList, row_lists
from geld.review.report.pages import write_report
from geld.review.report.paging import paginate
from geld.review.report.previews import Preview, packed

LIMIT = 10_000_000
ANIMALS = ("cat", "dog", "wildcat", "bird")


def make_scores(rows: int, flagged: int, classes: Sequence[str] = ANIMALS) -> pd.DataFrame:
    """Row r has rank r + 1 and class r mod C. The first rows are flagged, as the next class."""
    row = np.arange(rows)
    geld = np.linspace(2, 0.1, rows) ** 3
    names = pd.array(list(classes), dtype="str")
    return pd.DataFrame(
        {
            "id": "r" + pd.Series(row).astype("str"),
            "label": names.take(row % len(classes)),
            "bias": 0.9 * geld,
            "variance": 0.1 * geld,
            "geld": geld,
            "rank": pd.array(row + 1, dtype="Int64"),
            "band": trichotomy(geld, *band_limits(geld)),
            "error_probability": np.linspace(1, 0, rows),
            "flagged": row < flagged,
            "suggested_label": names.take((row + (row < flagged)) % len(classes)),
            "duplicate_group": pd.Series(pd.NA, index=range(rows), dtype="Int64"),
            "note": "",
        }
    )


def unscore(scores: pd.DataFrame, rows: Sequence[int], note: str) -> None:
    missing = ["bias", "variance", "geld", "rank", "band", "error_probability", "suggested_label"]
    scores.loc[rows, missing] = None
    scores.loc[rows, "flagged"] = False
    scores.loc[rows, "note"] = note


def make_report(
    folder: Path,
    scores: pd.DataFrame,
    preview: Callable[[int], Preview] = lambda row: Preview(),
    kind: str = "embeddings",
    **changes: Any,
) -> Path:
    counts = scores["label"].value_counts(sort=False)
    classes, scored = counts.index.tolist(), scores["geld"].dropna()
    easy_up_to, hard_above = band_limits(scored.to_numpy())
    summary = {
        "format": "summary",
        "version": 1,
        "run_id": "c0ffee",
        "input": {"name": "animals", "kind": kind},
        "rows": len(scores),
        "scored": len(scored),
        "unscored": scores.loc[scores["note"] != "", "note"].value_counts().to_dict(),
        "flagged": int(scores["flagged"].sum()),
        "noise_rate": 0.125,
        "accuracy": 0.8,
        "classes": classes,
        "class_counts": counts.tolist(),
        "transition": np.eye(len(classes)).tolist(),
        "confusions": [{"label": classes[0], "predicted": classes[1], "count": 3}],
        "bands": {"easy_up_to": easy_up_to, "hard_above": hard_above},
        "columns": [],
        "duplicates": {"groups": 0, "rows": 0, "conflicting_groups": 0, "cross_split_groups": 0},
        "warnings": [],
        "method": {
            "learner": "linear",
            "backbone": None,
            "repeats": 5,
            "folds": 6,
            "mu": 1.0,
            "seed": 0,
        },
    }
    path = folder / "report.html"
    write_report(
        path, folder / "report_pages", scores, summary | changes, lambda rows: [*map(preview, rows)]
    )
    return path


def pages_of(report: Path) -> list[Path]:
    count = len(list((report.parent / "report_pages").iterdir()))
    return [report, *(report.parent / f"report_pages/page-{n + 2}.html" for n in range(count))]


def data_of(page: Path) -> dict[str, Any]:
    return json.loads(page.read_text(encoding="utf-8").split('id="data">')[1].split("</script>")[0])


def panel(report: Path, name: str) -> str:
    """The words of one of the overview's panels."""
    section = report.read_text(encoding="utf-8").split(f'id="{name}"')[1].split("</section>")[0]
    return " ".join(re.sub("<[^>]*>", " ", section).split())


def noise(side: int) -> Image.Image:
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8))


def decoded(uri: object) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(str(uri).split(",")[1])))


def test_every_flagged_row_of_a_large_input_is_on_a_small_page(tmp_path):
    scores = make_scores(300_000, 12_000, [f"class {number}" for number in range(1_000)])
    transition = np.eye(1_000)
    transition[7, [7, 9]] = 0.75, 0.25
    asked = []
    report = make_report(
        tmp_path, scores, lambda row: asked.append(row) or Preview(), transition=transition.tolist()
    )
    pages = [data_of(page) for page in pages_of(report)]
    assert [row for page in pages for row in page["lists"]["flagged"]] == list(range(12_000))
    assert sorted(asked) == sorted(item["row"] for page in pages for item in page["items"])
    assert report.stat().st_size < 2_000_000
    assert panel(report, "transition").endswith("Share class 7 class 9 25.0%")
    assert "Drawn for 20,000 rows" in panel(report, "map")


@pytest.mark.parametrize("kind", ["images", "table"])
def test_pages_stay_under_the_limit_when_everything_is_as_large_as_it_gets(tmp_path, kind):
    quotes = '"' * 150
    scores = make_scores(1_300, 520, [f"{quotes}{number}" for number in range(1_200)])
    scores.loc[:20, "id"] += "<" * 30_000
    preview = Preview(
        noise(64) if kind == "images" else None,
        {f"{number}{quotes}": "😀" * 2_000 for number in range(300)},
        "😀" * 500,
    )
    columns = [{"name": quotes, "use": quotes}] * 5_000
    report = make_report(
        tmp_path, scores, lambda row: preview, kind, columns=columns, warnings=[quotes * 20] * 200
    )
    sizes = [page.stat().st_size for page in pages_of(report)]
    assert LIMIT / 2 < max(sizes) < LIMIT
    assert data_of(report)["items"][0]["id"] == scores["id"][0]


@given(st.lists(st.integers(1, 150), min_size=2, max_size=60))
def test_paging_keeps_the_order_and_overfills_only_with_a_single_row(weights):
    rows = np.arange(len(weights))
    lists = [
        RowList("a", "", "", rows, len(rows), opening_share=0.7, continues=True),
        RowList("b", "", "", rows[::-1], len(rows), opening_share=0.3, continues=False),
    ]
    pages = paginate(lists, np.array(weights), 100)
    parts = [part for page in pages for part in page if part.source.name == "a"]
    assert [row for part in parts for row in part.rows] == list(rows)
    for page in pages:
        held = [weights[row] for part in page for row in part.rows]
        assert sum(held) <= 100 or len(held) == 1


def test_a_smaller_report_leaves_no_page_of_the_one_before(tmp_path):
    assert len(pages_of(make_report(tmp_path, make_scores(2_500, 2_400)))) == 3
    make_report(tmp_path, make_scores(12, 2))
    assert list((tmp_path / "report_pages").iterdir()) == []


def test_the_overview_has_each_class_and_the_noise_by_true_class(tmp_path):
    scores = make_scores(5, 1, ["cat", "dog"])
    scores["geld"] = [1.0, 4.0, 2.0, 6.0, 0.0]
    unscore(scores, [4], "unreadable image")
    report = make_report(tmp_path, scores, transition=[[0.9, 0.1], [0.3, 0.7]])
    assert panel(report, "classes").endswith("dog 2 5.00 0.0% cat 2 1.50 50.0%")
    assert panel(report, "transition").endswith("cat dog cat 90.0 10.0 dog 30.0 70.0")
    assert panel(report, "confusions").endswith("cat dog 3")
    assert panel(report, "notes").endswith("unreadable image 1")


def test_the_same_scores_give_the_same_bytes(tmp_path):
    first, second = (make_report(tmp_path / name, make_scores(12, 2)) for name in "ab")
    assert first.read_bytes() == second.read_bytes()


def test_conflicting_copies_come_first_and_a_long_group_still_shows_its_conflict():
    scores = make_scores(40, 0)
    scores.loc[:31, "label"] = ["cat"] * 31 + ["dog"]
    scores.loc[:31, "duplicate_group"] = [0, 0] + [1] * 30
    (copies,) = (each for each in row_lists(scores) if each.name == "copies")
    assert copies.rows.tolist() == [2, 31, *range(3, 11), 0, 1]


def test_a_rare_cause_is_not_crowded_out_of_the_unscored_rows():
    scores = make_scores(3_000, 0)
    unscore(scores, range(10, 2_900), "missing label")
    unscore(scores, [2_950], "unreadable image")
    (unscored,) = (each for each in row_lists(scores) if each.name == "unscored")
    assert unscored.rows[:2].tolist() == [2_950, 10]
    assert unscored.total == 2_891


@pytest.mark.parametrize("side", [8, 32, 64])
def test_small_images_are_lossless(side):
    content = packed(Preview(noise(side)), 18_000)
    assert decoded(content["image"]).tobytes() == noise(side).tobytes()
    assert content["crisp"]


def test_an_image_that_does_not_compress_still_fits():
    image = noise(256)
    image.info["comment"] = b"x" * 50_000
    content = packed(Preview(image), 18_000)
    assert len(json.dumps(content)) <= 18_000
    assert decoded(content["image"]).width >= 128


def test_a_wide_row_says_how_many_columns_are_left_out():
    content = packed(Preview(fields={f"c{number}": "x" * 5_000 for number in range(300)}), 6_000)
    assert len(content["fields"]) + content["omitted"] == 300
    assert all(cell.endswith("x…") for _, cell in content["fields"])


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_a_missing_browser_skips_its_tests_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    either = (pytest.skip.Exception, pytest.fail.Exception)
    with pytest.raises(either, match="Chromium is not on PATH") as raised, chromium():
        pass
    assert raised.type is outcome.Exception
