"""--probabilities, --reference and --fail-above, from the command and through the Snakefile."""

import json

import numpy as np
import pandas as pd
from scipy.special import softmax

import geld
from geld.cli import main
from geld.reviewing.results.folder import read_summary
from samples import blobs, snakemake

NAMES = np.array(["ant", "bee", "cat"])
QUICK = {"repeats": 1, "folds": 2}
COMPARED = ["geld", "error_probability", "flagged", "suggested_label", "outlier_score", "note"]


def rows(n_rows, seed):
    features, true = blobs(n_rows, seed=seed)
    frame = pd.DataFrame(features[:, :3].astype(float).round(4), columns=list("abc"))
    frame["colour"] = np.where(features[:, 3] > 0, "red", "blue")
    frame["code"] = [f"k{true[row]}-{seed}{row}{seed}" for row in range(n_rows)]
    return frame, NAMES[np.where(np.arange(n_rows) % 10 == 0, (true + 1) % 3, true)]


def assert_same(folder, expected):
    found = pd.read_parquet(folder / "scores.parquet")
    pd.testing.assert_frame_equal(found[COMPARED], expected[COMPARED], atol=1e-4, check_dtype=False)


def test_probabilities_train_nothing_and_a_limit_has_its_own_status(tmp_path, capsys):
    frame, labels = rows(100, 0)
    probabilities = softmax(frame[list("abc")].to_numpy(), axis=1)
    pd.DataFrame({"label": labels}).to_csv(tmp_path / "labels.csv", index=False)
    np.save(tmp_path / "p.npy", probabilities)
    files = {"input": str(tmp_path / "labels.csv"), "probabilities": str(tmp_path / "p.npy")}
    out = tmp_path / "out"
    command = [
        "score",
        files["input"],
        "--probabilities",
        files["probabilities"],
        "--out",
        str(out),
    ]
    assert main([*command, "--fail-above", "5%"]) == 3
    line = "10 of 100 rows (10.00%) are flagged, which is above the limit of 5.00%."
    assert capsys.readouterr().err == f"geld: {line}\n"
    assert_same(out, expected := geld.score(None, labels, probabilities=probabilities))
    assert (out / "report.html").is_file()
    assert not list(out.rglob("k1-m1*"))
    for method in (read_summary(out)["method"], expected.attrs["method"]):
        assert method["repeats"] is method["folds"] is None
    assert main([*command, "--fail-above", "0.1"]) == 0

    done = snakemake(tmp_path, {"score": files | {"fail_above": 0.05}}, check=False)
    assert done.returncode
    assert line in done.stdout
    assert_same(tmp_path / "results/run", expected)


def test_a_second_batch_uses_the_kept_models(tmp_path):
    (known, labels), (batch, given), out = rows(150, 0), rows(40, 1), tmp_path / "out"
    known.assign(label=labels).to_csv(tmp_path / "known.csv", index=False)
    batch.assign(label=["dog", *given[1:]]).to_csv(tmp_path / "monday.csv", index=False)
    batch.to_csv(tmp_path / "tuesday.csv", index=False)
    flags = ["--reference", str(tmp_path / "known.csv"), "--out", str(out)]
    flags += ["--repeats", "1", "--folds", "2"]
    fitted = geld.fit(known, labels, **QUICK)

    assert main(["score", str(tmp_path / "monday.csv"), *flags]) == 0
    assert_same(out, geld.score(batch, ["dog", *given[1:]], reference=fitted))
    assert "inflates its test score" in (out / "report.html").read_text()
    models = {path: path.stat().st_mtime_ns for path in out.rglob("k1-m*.skops")}
    assert len(models) == 2

    assert main(["score", str(tmp_path / "tuesday.csv"), *flags]) == 0
    assert_same(out, geld.score(batch, None, reference=fitted))
    assert models == {path: path.stat().st_mtime_ns for path in out.rglob("k1-m*.skops")}
    assert json.loads((out / "summary.json").read_text())["reference"]["rows"] == 150
