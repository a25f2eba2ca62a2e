import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.special import log_softmax

from geld.base.errors import GeldError
from geld.base.files import atomic
from geld.core.predictions import (
    Predictions,
    aggregate,
    as_stored,
    read_predictions,
    write_predictions,
)
from geld.core.prepared import Rows
from geld.core.targets.classification.target import ClassificationTarget

ROWS = Rows(np.array([10, 11, 12]), ClassificationTarget(np.array(["cat", "dög"])))
FIRST = Predictions(np.log([[0.9, 0.1], [0.2, 0.8], [0.5, 0.5]]), np.array([True, False, True]))
SECOND = Predictions(np.log([[0.6, 0.4], [0.3, 0.7], [0.1, 0.9]]), ~FIRST.held_out)


@pytest.fixture
def files(tmp_path):
    for name, predictions in [("a", FIRST), ("b", SECOND)]:
        write_predictions(tmp_path / name, predictions, ROWS)
    return [tmp_path / "a", tmp_path / "b"]


def test_aggregation_keeps_the_mean_and_the_out_of_fold_mean(files):
    means = aggregate(files, ROWS).means()
    assert np.allclose(np.exp(means.all_models[0]), np.sqrt([0.54, 0.04]))
    assert np.allclose(np.exp(means.out_of_fold), [[0.9, 0.1], [0.3, 0.7], [0.5, 0.5]])


def test_a_file_written_from_the_documented_format_is_read(tmp_path):
    names = json.dumps([["10", "11", "12"], ["cat", "dög"]])
    fingerprint = hashlib.sha256(names.encode()).hexdigest()
    header = json.dumps({"format": "predictions", "version": 1, "fingerprint": fingerprint})
    columns = {"held_out": FIRST.held_out, "log_p_cat": FIRST.values[:, 0]}
    columns["log_p_dög"] = FIRST.values[:, 1]
    pq.write_table(pa.table(columns, metadata={"geld": header}), tmp_path / "own")
    assert np.allclose(read_predictions(tmp_path / "own", ROWS).values, FIRST.values)


@pytest.mark.parametrize(
    "other",
    [
        Rows(ROWS.ids[::-1], ROWS.target),
        Rows(ROWS.ids, ClassificationTarget(ROWS.target.names[::-1])),
    ],
)
def test_predictions_for_other_rows_or_classes_are_refused(files, other):
    with pytest.raises(GeldError, match="other rows or classes"):
        aggregate(files, other)


def test_damaged_and_foreign_files_are_refused(files):
    whole, value = files[0].read_bytes(), np.float32(FIRST.values[:, 0]).tobytes()
    assert value in whole
    for damaged in (whole[:-20], whole.replace(value, bytes([value[0] ^ 1]) + value[1:])):
        files[0].write_bytes(damaged)
        with pytest.raises(GeldError, match="cannot be read as a predictions file"):
            aggregate(files, ROWS)
    pd.DataFrame({"held_out": [True]}).to_parquet(files[0])
    with pytest.raises(GeldError, match="not a predictions file"):
        aggregate(files, ROWS)


def test_a_missing_fold_is_noticed(files):
    with pytest.raises(GeldError, match="no model held out row 1"):
        aggregate(files[:1], ROWS).means()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail():
        with atomic(tmp_path / "file") as scratch:
            scratch.write_text("half")
            raise OSError("disk full")

    (tmp_path / "file").write_text("whole")
    with pytest.raises(OSError, match="disk full"):
        fail()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


@pytest.mark.parametrize("spread", [0, 3])
def test_many_classes_take_under_a_third_of_the_disk_and_keep_their_scores(tmp_path, spread):
    rng, rows = np.random.default_rng(0), Rows(np.arange(4000), ClassificationTarget.numbered(300))
    labels, logits = rng.integers(300, size=4000), spread * rng.normal(size=(4000, 300))
    exact = [log_softmax(logits + spread / 9 * rng.normal(size=logits.shape), 1) for _ in range(6)]
    files = [tmp_path / str(m) for m in range(6)]
    for file, log_probs in zip(files, exact, strict=True):
        stored = as_stored(log_probs, labels, rows.target)
        write_predictions(file, Predictions(stored, np.ones(4000, dtype=bool)), rows)
        assert np.array_equal(read_predictions(file, rows).values, stored)
        assert file.stat().st_size < 4 * logits.size / 3
    found = -aggregate(files, rows).mean()[rows.ids, labels]
    assert np.abs(found + np.mean(exact, axis=0)[rows.ids, labels]).max() < 0.03
