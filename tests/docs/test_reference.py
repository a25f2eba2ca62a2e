"""The reference lacks no flag, key or column, and the manual's links lead somewhere."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from docs.generator import api, commands, config

import geld
from samples import ROOT, blobs

PAGES = [*ROOT.glob("*.md"), ROOT / "config/README.md", *ROOT.glob("docs/**/*.md")]
OTHER_PROGRAMS = {
    *("--configfile", "--use-conda", "--conda-prefix", "--executor", "--unlock", "--until"),
    *("--workflow-profile", "--max-jobs-per-timespan", "--resources", "--report"),
    *("--default-storage-provider", "--default-storage-prefix", "--gpus", "--gres"),
    *("--name", "--channel", "--index-url", "--no-deps", "--help", "--version"),
    *("--parsable", "--cpus-per-task", "--mem", "--time", "--data", "--quick", "--rewrite"),
}


def read(page):
    return (ROOT / page).read_text("utf-8")


@pytest.mark.parametrize("reference", [api, commands, config], ids=lambda each: each.PAGE.name)
def test_a_generated_page_is_in_step_with_the_code(reference):
    assert read(reference.PAGE) == reference.text(), "Run `make docs`."


def test_every_flag_that_the_manual_names_is_in_the_reference():
    def flags(page):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", read(page)))

    known = flags(commands.PAGE) | OTHER_PROGRAMS
    assert {page.name: flags(page) - known for page in PAGES if flags(page) - known} == {}


@pytest.mark.parametrize("task", ["classification", "regression", "multilabel", "votes", "batch"])
def test_every_column_and_key_that_is_written_is_in_the_reference(task, tmp_path):
    X, y = blobs()
    options = {
        "regression": {"y": X.sum(axis=1), "task": task},
        "multilabel": {"y": np.eye(3, dtype=int)[y], "task": task},
        "votes": {"y": pd.DataFrame({"a": y, "b": y, "c": np.roll(y, 1)}), "task": task},
        "batch": {"y": y, "reference": blobs(seed=1)},
    }.get(task, {"y": y})
    geld.score(X, **options, repeats=1, out=tmp_path / "scored")
    summary = json.loads((tmp_path / "scored/summary.json").read_text())
    written = {*pd.read_csv(tmp_path / "scored/scores.csv"), *summary}
    written.update(*(summary.get(key) or () for key in ("input", "best_labels", "reference")))
    documented = set(re.findall(r"`\"?(\w+)[`\"]", read("docs/reference/formats.md")))
    assert {name for name in written - documented if not name.isdecimal()} == set()


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", read(page), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", read(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []


def test_every_table_of_results_is_filled_from_committed_code():
    for page in PAGES:
        for name, table in re.findall(r"<!-- results: (\S+) -->(.*?)<!--", read(page), re.DOTALL):
            assert "|" in table, name
            assert "uncommitted" not in table, name
