"""What the offline copy's files hold, and how large they get."""

import json
import re

import numpy as np
import pytest

from browser import programs
from geld.reviewing.results.opening import Results
from geld.reviewing.web import offline
from geld.reviewing.web.details import render_details
from reviews import WRONG, report, scored_table, shoes


def held(path):
    data = json.loads(path.read_text("utf-8").split('id="data">')[1].split("</script>")[0])
    parts = (path.parent / "report_pages").glob("rows-*.js")
    more = [item for part in parts for item in json.loads(part.read_text()[9:-3])[2]]
    return data["offline"], {item["row"]: item for item in data["offline"]["items"] + more}


def panel(html, name):
    section = html.split(f'id="{name}"')[1].split("</section>")[0]
    return " ".join(re.sub("<[^>]*>", " ", section).split())


def test_a_large_input_has_its_flagged_rows_whole_in_small_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(offline, "PART_BYTES", 50_000)
    monkeypatch.setitem(offline._WHOLE, "rows", 100)
    monkeypatch.setattr(offline, "AUDIT_ROUND", 10)
    frame = shoes().assign(story="a long story " * 200)
    path = report(scored_table(tmp_path, frame))
    data, items = held(path)
    assert set(np.flatnonzero(WRONG)) < set(items) < set(range(300))
    assert {item["cells"][-1] for item in items.values()} == {frame["story"][0]}
    assert data["groups"]["views"]["all"]["count"] == data["held"] == len(items)
    parts = list((path.parent / "report_pages").iterdir())
    assert len(parts) == data["parts"] - 1 > 5
    assert max(part.stat().st_size for part in parts) < 51_000

    monkeypatch.undo()
    first = report(path.parent).read_bytes()
    assert (len(held(path)[1]), list((path.parent / "report_pages").iterdir())) == (300, [])
    assert report(path.parent).read_bytes() == first


def test_the_details_have_each_class_and_the_noise_by_true_class(tmp_path):
    results = Results.open(scored_table(tmp_path))
    transition = [[0.9, 0.1, 0], [0.3, 0.7, 0], [0, 0, 1]]
    html = render_details(results.scores, results.summary | {"transition": transition})
    assert "ankle boot 90.0 10.0 · sandal 30.0 70.0 ·" in panel(html, "transition")
    assert re.search(r"sandal 100 \S+ 20.0%", panel(html, "difficulty"))


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_a_missing_browser_skips_its_tests_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="PATH") as raised:
        programs("firefox")
    assert raised.type is outcome.Exception
