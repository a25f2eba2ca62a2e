"""An experiment whose download is cut and whose loss diverges, until both are put right."""

import hashlib
import json

import numpy as np
import pytest

from geld.base.errors import GeldError
from geld.data.settings import Score
from geld.pipeline.config import Config
from geld.pipeline.launch.engine import start_engine
from geld.pipeline.launch.run import run_workflow
from geld.pipeline.planning.summaries import planned_facts, summarise, summary_name
from geld.reviewing.results.folder import check_folder, make_way, write_summary
from samples import cifar10_archive, coloured_images

LABELS = np.arange(60) % 3
ARCHIVE = cifar10_archive(coloured_images(LABELS), LABELS)
CHECKSUM = hashlib.sha256(ARCHIVE).hexdigest()


def config(source, learning_rate=0.001):
    names = {"datasets": "cifar10", "noises": "symmetric", "learners": "numpy_mlp"}
    return {
        "output": ".",
        "seed": 7,
        "datasets": {"cifar10": source},
        "noises": {"symmetric": {"rate": 0.2}},
        "learners": {"numpy_mlp": {"epochs": 3, "learning_rate": learning_rate}},
        "experiments": {"e": names | {"methods": "loss", "trials": 1}},
    }


def test_each_fault_is_one_clear_line_and_only_a_whole_run_has_a_summary(site, tmp_path):
    def run(learning_rate):
        values = config({"url": site.url, "sha256": CHECKSUM}, learning_rate)
        (tmp_path / "run.json").write_text(json.dumps(values))
        run_workflow(start_engine(), tmp_path / "run.json", tmp_path / "out", [], [])

    out = tmp_path / "out"
    cut, corrupt = (ARCHIVE[:1000], len(ARCHIVE)), ARCHIVE[:-1] + b"?"
    site.answers = [cut, corrupt, cut, corrupt, cut, ARCHIVE]
    with pytest.raises(GeldError, match=r"could not be downloaded .* set 'url' to a mirror"):
        run(1e30)
    assert not list(out.glob("work/downloads/*"))
    with pytest.raises(GeldError, match=r"became (nan|inf) .* Lower its learning_rate"):
        run(1e30)
    assert not [*out.rglob("record.npz"), *out.rglob("*.parquet"), *out.glob("summary.json")]

    run(0.001)
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["format"], summary["version"]) == ("experiments", 1)
    assert summary["seeds"] == {"seed": 7, "trials": [1]}
    assert summary["inputs"] == [
        {"used_by": "datasets.cifar10", "url": site.url, "sha256": CHECKSUM}
    ]
    assert summary["config"]["learners"]["numpy_mlp"]["momentum"] == 0.9
    assert summary["packages"]["numpy"] == np.__version__
    assert "tables/e.csv" in summary["results"]
    assert all((out / name).is_file() for name in summary["results"])


def test_a_local_source_is_checksummed_and_neither_summary_replaces_the_other(tmp_path):
    (archive := tmp_path / "archive").write_bytes(ARCHIVE)
    values = Config(**config({"path": archive}) | {"output": (out := tmp_path / "out")})
    summary = summarise(planned_facts(values, []))
    assert [entry["sha256"] for entry in summary["inputs"]] == [CHECKSUM]

    write_summary(out / summary_name(values), summary)
    check_folder(out, Score(input=archive))
    make_way(out)
    assert [file.name for file in out.iterdir()] == ["experiments.json"]
    write_summary(out / "summary.json", {"format": "summary", "version": 1})
    assert summary_name(values) == "experiments.json"
