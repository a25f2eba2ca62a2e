"""Each fast path, against a plain way to the same result."""

import csv
import io
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import HashingVectorizer
from threadpoolctl import threadpool_info, threadpool_limits

import geld
from geld.base.arrays import log_softmax
from geld.base.errors import GeldError
from geld.base.hardware.threads import in_parallel
from geld.base.text import normalise, normalise_all
from geld.core.predictions import Predictions, aggregate, write_predictions
from geld.core.prepared import Rows
from geld.core.targets.classification.target import ClassificationTarget
from geld.data.duplicates import search
from geld.data.encoders.term_counts import term_counts
from geld.data.readers import delimited
from geld.data.readers.regular_text import read_regular
from geld.data.readers.tables import read_table
from geld.data.sources.python import from_arrays
from geld.detect.noise.classes.mixture import Mixture
from geld.reviewing.decisions.spreadsheet import write_scores_csv

PIECES = ["a", "NA", "é", " ", "\u00a0", ",", ",", '"', '""', "\n", "\r", "\r\n", "\\", "\0"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("text") / "table.csv"


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
@example('"a"b,c')
@example('a,"b')
def test_arrow_reads_what_csv_reads_or_declines(file, middle):
    text = f"x,y\n{middle}\n1,2\n"
    file.write_bytes(text.encode())
    if (frame := read_regular(file, ["x", "y"], {"delimiter": ","})) is not None:
        rows = csv.reader(io.StringIO(text, newline=""), strict=True)
        assert frame.to_numpy().tolist() == [row for row in rows if "".join(row).strip()]


@pytest.mark.parametrize("separator", ",;|\t")
def test_a_long_regular_file_is_left_to_arrow(file, monkeypatch, separator):
    rows = [[f"{n:03}", ["NA", 'a "b"', "c,;|\t\r\nd", ""][n % 4], "é"] for n in range(300)]
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        top = [["Title", "", ""], [], ["id", "text", "label"]]
        csv.writer(stream, delimiter=separator).writerows([*top, *rows, [" ", "", "\u00a0"]])
    answers = []

    def spy(*arguments):
        answers.append(read_regular(*arguments))
        return answers[0]

    monkeypatch.setattr(delimited, "read_regular", spy)
    table = delimited.read_delimited(file, "label", None)
    assert answers[0] is not None
    assert table.frame.to_numpy().tolist() == rows
    assert table.header == top[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [(b'1,"a"b', "line 302 has a quot"), (b"1,a,b", "line 302 has 3"), (b"1,\xff", "not UTF-8")],
)
def test_a_faulty_line_far_down_is_still_named(file, line, message):
    file.write_bytes(b"x,label\n" + (b"1," + b"a" * 99 + b"\n") * 300 + line + b"\n")
    with pytest.raises(GeldError, match=message):
        read_table(file, "label")


def test_a_short_line_far_down_is_still_kept(file):
    file.write_text("x,label\n" + "1,a\n" * 300 + "2\n3,b\n")
    assert delimited.read_delimited(file, "label", None).cut_short.nonzero()[0].tolist() == [300]


def test_scores_csv_holds_every_kind_of_cell(file):
    frame = pd.DataFrame(
        {
            "text, long": ['a "b"', "c,\r\nd", "=1+1", None],
            "number": [0.1 + 0.2, -1e-7, np.nan, 3.0],
            "count": pd.array([2**60 + 1, None, -3, 0], dtype="Int64"),
            "truth": pd.array([True, False, None, True], dtype="boolean"),
            "day": pd.to_datetime(["2024-01-02", None, "2024-03-04", "2024-03-05"]),
            "half": np.array([0.5, 1, 2, np.nan], dtype=np.float16),
            "kind": pd.Categorical(["-1", "-a", None, "é"]),
        }
    )
    write_scores_csv(file, frame, None, "r1")
    with file.open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    assert header == [*frame.columns, "decision", "new_label", "row", "run"]
    assert [row[:7] for row in rows] == [
        ['a "b"', "0.30000000000000004", str(2**60 + 1), "True", "2024-01-02", "0.5", "-1"],
        ["c,\r\nd", "-1e-7", "", "False", "", "1", "'-a"],
        ["'=1+1", "", "-3", "", "2024-03-04", "2", ""],
        ["", "3", "0", "True", "2024-03-05", "", "é"],
    ]
    assert rows[3][7:] == ["", "", "3", "r1"]


@given(st.lists(st.text("aZ \t\nß\u0130\ufb01!", max_size=5), min_size=1, max_size=5))
def test_texts_are_folded_alike_together_and_alone(texts):
    assert normalise_all(pd.Series(texts, dtype=str)).tolist() == list(map(normalise, texts))


@pytest.mark.parametrize(
    "terms", [{"token_pattern": r"\w+|[^\w\s]"}, {"analyzer": "char_wb", "ngram_range": (2, 3)}]
)
def test_counting_by_distinct_words_gives_the_counts_of_whole_texts(terms):
    texts = ["the cat, the hat!", "", "a", "naïve c-3po cat "]
    whole = HashingVectorizer(n_features=2**18, alternate_sign=False, norm=None, **terms)
    found = term_counts(pd.Series(texts, dtype=str), by_word="analyzer" not in terms)
    assert (found != whole.transform(texts)).nnz == 0


def test_rows_with_one_checksum_are_equal_only_if_they_are(monkeypatch):
    rows = np.array([[1, 0], [2, 0], [1, -0.0], [0, 1], [2, 0]], dtype=np.float32)
    assert search.equal_rows(rows).tolist() == [0, 1, 0, 2, 1]
    monkeypatch.setattr(search, "_checksums", lambda vectors: np.zeros(len(vectors)))
    assert search.equal_rows(rows).tolist() == [0, 1, 0, 2, 1]


def test_near_copies_are_found_across_the_blocks_of_a_long_input():
    rng = np.random.default_rng(0)
    points = np.tile(rng.normal(size=(9000, 20)), (2, 1)) + rng.normal(0, 1e-3, (18_000, 20))
    twins = search.near_copies(points, search.equal_rows(points), standardise=False)
    assert twins.tolist() == [*range(9000)] * 2


def test_features_beyond_single_precision_get_a_note():
    features = np.ones((3, 100))
    features[1, 7] = 1e39
    assert from_arrays(features, [0, 1, 0]).usable.tolist() == [True, False, True]


@pytest.mark.parametrize("resemblance", [0.0, 2.0])
def test_single_precision_gives_the_gradient_of_double_and_survives_a_wild_step(resemblance):
    rng = np.random.default_rng(0)
    mixing, bias, odds = rng.normal(0, 0.1, (6, 6)), rng.normal(size=6), rng.normal(size=(6, 6))
    scores, rows = rng.normal(size=(6, 500)), (np.sort(rng.integers(6, size=500)), np.ones(500))
    mixture = Mixture(2.0, mixing, bias, odds, resemblance)
    single, double = (mixture.of_given(scores.astype(kind), *rows, 0.1) for kind in "fd")
    assert single.value == pytest.approx(double.value, rel=1e-6)
    np.testing.assert_allclose(single.mixing, double.mixing, atol=1e-3)
    np.testing.assert_allclose(
        mixture.odds_gradient([single]), mixture.odds_gradient([double]), atol=1e-3
    )
    wild = Mixture(1e4, mixing, bias, 50 * np.sign(odds), resemblance)
    found = wild.of_given(16 * np.sign(scores).astype(np.float32), *rows, 0.1)
    assert np.isfinite([found.value, found.resemblance, *wild.odds_gradient([found]).ravel()]).all()


def test_threads_keep_the_order_run_little_ahead_and_give_blas_its_cores_back():
    taken, both = [], threading.Barrier(2, timeout=60)

    def double(number):
        both.wait()
        return 2 * number

    with threadpool_limits(2):
        results = in_parallel(double, (taken.append(n) or n for n in range(50)))
        assert next(results) == 0
        assert len(taken) < 10
        assert list(results) == list(range(2, 100, 2))
        assert {each["num_threads"] for each in threadpool_info()} == {2}


def test_the_number_of_threads_changes_no_score():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=2500)
    features = rng.normal(size=(2500, 100)) + 2 * np.eye(3, 100)[labels]
    tables = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            tables.append(geld.score(features, labels, learner="linear", repeats=2, folds=3))
    pd.testing.assert_frame_equal(*tables, atol=1e-5)


def test_aggregation_spans_its_blocks_in_memory_that_does_not_grow_with_the_files(tmp_path):
    rows = Rows(np.arange(1500), ClassificationTarget.numbered(130))
    log_probs = log_softmax(np.random.default_rng(0).normal(size=(1500, 130)))
    write_predictions(tmp_path / "file", Predictions(log_probs, np.ones(1500, bool)), rows)
    peaks = []
    for count in (2, 12):
        tracemalloc.start()
        # On several threads, the peak depends on how many blocks happen to be added at once.
        with threadpool_limits(1):
            means = aggregate([tmp_path / "file"] * count, rows).means()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]
    np.testing.assert_allclose(means.out_of_fold, log_probs, atol=1e-5)
