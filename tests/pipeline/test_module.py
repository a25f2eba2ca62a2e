"""The workflow as a module of another one, as docs/how-to/clusters.md shows it."""

import re
import subprocess
import sys

import pandas as pd

from samples import ROOT, blobs

(SNAKEFILE,) = re.findall(
    r"```snakemake\n(.*?)```", (ROOT / "docs/how-to/clusters.md").read_text(), re.DOTALL
)


def test_it_scores_an_input_that_an_earlier_rule_makes_and_follows_its_changes(tmp_path):
    def run(n_rows):
        if n_rows:
            features, labels = blobs(n_rows)
            table = pd.DataFrame(features).add_prefix("x").assign(label=labels)
            table.to_csv(tmp_path / "raw.csv", index=False)
        command = [sys.executable, "-m", "snakemake", "--cores", "1"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stderr

    (tmp_path / "Snakefile").write_text(SNAKEFILE.replace("path/to/geld", str(ROOT)))
    for n_rows in (60, 45):
        run(n_rows)
        assert len(pd.read_csv(tmp_path / "results/labels/scores.csv")) == n_rows
    assert "Nothing to be done" in run(0)
