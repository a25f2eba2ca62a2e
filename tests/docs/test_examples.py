"""The manual's commands and snippets run as they are written, and print what it shows."""

import re

import pytest
from docs.generator.examples import PAGES, blocks, with_outputs

from samples import ROOT

WITH_EXAMPLES = [page for page in PAGES if any(block.language for block in blocks(page))]


def without_numbers(text):
    """Another processor rounds differently, and may then flag a row more or less."""
    return [re.sub(r"-?\d[\d.,]*", "#", line).split() for line in text.splitlines()]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_runs_and_shows_its_real_output(page, tmp_path):
    today = with_outputs(page, tmp_path)
    assert without_numbers(today) == without_numbers(page.read_text("utf-8")), "Run `make docs`."
    assert "```text\n```" not in today


@pytest.mark.parametrize(
    ("example", "error"),
    [
        ("sh\ngeld score photos/ --out scored --no-such-flag", SystemExit),
        ("sh\ngeld score data.csv --label absent --out scored", RuntimeError),
        ("yaml\nscore: { no_such_key: 1 }", ValueError),
        ("python\nimport geld; geld.no_such_function", AttributeError),
    ],
)
def test_a_rotten_example_fails(example, error, tmp_path):
    (page := tmp_path / "page.md").write_text(f"```{example}\n```\n")
    with pytest.raises(error):
        with_outputs(page, tmp_path)


def test_the_readme_shows_the_tutorials_rows():
    (rows,) = (block for block in blocks(ROOT / "README.md") if block.language == "text")
    assert rows in blocks(ROOT / "docs/tutorials/clean-a-data-set.md")
