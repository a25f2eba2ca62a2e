"""A results folder may hold the user's own files."""

import pytest

from geld.base.errors import GeldError
from geld.data.settings import Score
from geld.reviewing.results.folder import check_folder, mark_current
from samples import write_files

STARTED = {"work/running/config.json": "{}", "work/logs/snakemake.log": ""}


def check(tmp_path, files):
    write_files(tmp_path, {"t.csv": "", **files})
    check_folder(tmp_path, Score(input=tmp_path / "t.csv"))


@pytest.mark.parametrize(
    "name", ["scores.csv", "report_pages/a", "summary.json", "work/config.json", "work/logs/a.log"]
)
def test_a_file_that_a_run_could_replace_is_refused(tmp_path, name):
    with pytest.raises(GeldError, match="would be lost"):
        check(tmp_path, {name: "mine", "work/current/draft": "mine"})


def test_results_without_a_summary_are_ours_only_if_a_run_was_writing_them(tmp_path):
    with pytest.raises(GeldError, match=r"scores\.csv is not from"):
        check(tmp_path, STARTED | {"scores.csv": ""})
    check(tmp_path, {"work/logs/score_own.log": ""})


def test_only_our_own_markers_are_removed(tmp_path):
    mine = {"notes.txt": "", "0123456789abcdef": "mine", "drafts/a": ""}
    write_files(tmp_path, mine | {"a" * 16: ""})
    mark_current(tmp_path / ("b" * 16))
    left = {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*") if file.is_file()}
    assert left == {*mine, "b" * 16}
