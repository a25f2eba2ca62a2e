import subprocess
from types import SimpleNamespace

import pandas as pd
import pytest
from benchmarks.pages import as_markdown, write_tables
from benchmarks.records import current_commit
from matplotlib.figure import Figure

from benchmarks import __main__ as command

PAGE = """Before.
<!-- results: first -->
stale
<!-- end of results -->
Between.
<!-- results: second -->
<!-- end of results -->
"""


@pytest.fixture
def root(tmp_path):
    (tmp_path / "docs/results").mkdir(parents=True)
    (tmp_path / "docs/results/page.md").write_text(PAGE)
    (tmp_path / "README.md").write_text("Nothing here.\n")
    (tmp_path / "pyproject.toml").touch()
    return tmp_path


def page_of(root):
    return (root / "docs/results/page.md").read_text()


def test_a_table_replaces_its_own_block_and_nothing_else(root):
    for _ in range(2):
        write_tables(root, {"first": r"a \1 b", "curve": Figure()}, "Stamp.")
    assert page_of(root) == PAGE.replace("stale", "\na \\1 b\n\n<sub>Stamp.</sub>\n")
    assert (root / "docs/results/curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "page", [PAGE.replace("first", "other"), PAGE + PAGE, PAGE.replace("<!-- end", "", 1)]
)
def test_nothing_is_written_unless_each_table_has_one_whole_block(root, page):
    (root / "docs/results/page.md").write_text(page)
    with pytest.raises(LookupError, match="exactly once"):
        write_tables(root, {"second": "new", "first": "new"}, "Stamp.")
    assert page_of(root) == page


def test_numbers_are_rounded_and_gaps_stay_empty():
    table = pd.DataFrame({"Set": ["a|b", "c"], "Rows": [5000, 7], "F1": [-0.04, None]})
    expected = "| Set | Rows | F1 |\n| --- | ---: | ---: |\n| a\\|b | 5,000 | 0.0 |\n| c | 7 |  |"
    assert as_markdown(table) == as_markdown(table.set_index("Set")) == expected


def test_only_a_full_run_reaches_the_docs_and_it_can_be_written_again(root, monkeypatch):
    part = SimpleNamespace(
        measure=lambda bench: [{"F1": 1.0 if bench.quick else 61.27}],
        tables=lambda rows: {"first": rows},
    )
    monkeypatch.setattr(command, "ROOT", root)
    monkeypatch.setattr(command, "PARTS", {"mine": ""})
    monkeypatch.setattr(command, "load_part", lambda _: part)
    monkeypatch.setattr("benchmarks.records.current_commit", lambda: "abc1234")

    assert command.main([]) == 0
    written = page_of(root)
    assert "| 61.3 |" in written
    assert "`python -m benchmarks mine` at commit abc1234, on " in written

    (root / "docs/results/page.md").write_text(PAGE)
    assert command.main(["--quick"]) == 0
    assert page_of(root) == PAGE

    part.measure = None
    assert command.main(["--rewrite"]) == 0
    assert page_of(root) == written
    assert command.main([]) == 1


def test_the_stamp_admits_changes_to_the_code_but_not_to_the_docs(root):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)
    write_tables(root, {"first": "new"}, "Stamp.")
    assert "uncommitted" not in current_commit(root)
    (root / "code.py").touch()
    assert current_commit(root).endswith("with uncommitted changes")
