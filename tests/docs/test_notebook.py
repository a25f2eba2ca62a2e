"""The tutorial runs in a Jupyter kernel, and shows what it says that it shows."""

import re

import nbformat
from nbclient import NotebookClient

from samples import ROOT


def test_the_notebook_goes_from_a_data_set_to_a_corrected_one_and_a_subset(tmp_path):
    notebook = nbformat.read(ROOT / "docs/tutorials/python.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    before, after = map(int, re.search(r"(\d+) before, and (\d+) now", printed).groups())
    assert after < before / 2
    chosen, at_random = map(
        int, re.search(r"(\d+)% with the chosen rows, (\d+)%", printed).groups()
    )
    assert chosen > at_random + 5
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 1
    assert "GeldWarning" not in printed
