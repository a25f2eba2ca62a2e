"""Which texts are embedded, and which are copies of each other."""

import numpy as np
import pandas as pd
import pytest

from geld.base.errors import GeldError
from geld.data.backbones import prose
from geld.data.backbones.prose import Prose, Sentences
from geld.data.duplicates.near_texts import near_texts
from geld.data.preparation import prepare
from geld.data.sources.python import from_arrays
from samples import read
from texts import sentences

LABELS = np.arange(90) % 3
TEXTS = sentences(LABELS)
TABLE = pd.DataFrame(
    {
        "message": TEXTS,
        "chinese": [f"我的银行卡还没有到{row}" for row in range(90)],
        "day": [f"{1 + row % 28} March {2000 + row}" for row in range(90)],
        "vector": [f"[{row}.5, 1.5, 2.5, {row % 7}.0]" for row in range(90)],
        "kind": np.array(["not at all", "just a bit"])[np.arange(90) % 2],
        "code": [f"x{row * 7919 % 1000}" for row in range(90)],
    }
)


def test_prose_is_embedded_and_dates_vectors_categories_and_codes_are_not():
    found = Prose.of([from_arrays(TABLE, LABELS)], None)
    assert found.columns == ["chinese", "message"]
    assert sorted(found.texts) == sorted({*TEXTS, *TABLE["chinese"]})
    assert Prose.of([from_arrays(TABLE, LABELS)], "none") == Prose()
    with pytest.raises(GeldError, match="no column holds prose"):
        Prose.of([from_arrays(TABLE[["day", "code"]], LABELS)], "maker/net")


def test_named_columns_are_text_whatever_they_look_like_and_are_alone_embedded(tmp_path):
    TABLE.assign(label=LABELS).to_csv(file := tmp_path / "t.csv", index=False)
    samples = read(file, text=["KIND", "day"])
    found = Prose.of([samples], None)
    vectors = np.arange(len(found.texts), dtype=np.float32)[:, None]
    result = prepare(samples, None, 2, None, Sentences(found, vectors))
    uses = [result.manifest.columns[name] for name in ("day", "kind", "message")]
    assert uses == ["text, embedded", "text, embedded", "text"]
    start = -sum(result.data.embedded)
    embedded = np.array(found.texts)[result.data.features[:, start : start + 2].astype(int)]
    assert embedded.tolist() == TABLE[["day", "kind"]].to_numpy().tolist()
    with pytest.raises(GeldError, match="cannot be --text"):
        read(file, text=["label"])


@pytest.mark.parametrize("limit", ["MOST_ROWS", "_MOST_WORK"])
def test_much_text_is_embedded_only_by_a_backbone_that_is_named(limit, monkeypatch):
    monkeypatch.setattr(prose, limit, 80)
    sets = [from_arrays(TEXTS, LABELS)]
    declined = Prose.of(sets, None)
    assert (declined.backbone, declined.shards()) == (None, [])
    assert "give --text-backbone sentence-transformers/" in declined.warnings[0]
    assert len(Prose.of(sets, "maker/net").texts) == 90


def test_shards_hold_each_text_once_and_have_about_equal_lengths():
    texts = ["a" * (length // 5) for length in range(5000)]
    shards = Prose("net", ["text"], texts).shards()
    sizes = [sum(len(text) + 10 for text in shard) for shard in shards]
    assert [text for shard in shards for text in shard] == texts
    assert len(shards) > 1
    assert max(sizes) < 1.01 * min(sizes)


@pytest.mark.parametrize(("removed", "added"), [(1, "x"), (0, "é"), (1, "")])
def test_texts_that_differ_in_one_character_are_copies_and_no_others_are(removed, added):
    texts = list(dict.fromkeys(sentences(np.arange(600) % 3)))
    places = np.linspace(0, 1, 100)
    changed = [
        text[: (at := int(place * (len(text) - 1)))] + added + text[at + removed :]
        for text, place in zip(texts, places, strict=False)
    ]
    found = near_texts(pd.Series(texts + changed, dtype=str))
    assert (found[len(texts) :] == np.arange(100)).mean() >= 0.98
    assert found[: len(texts)].tolist() == list(range(len(texts)))


def test_a_form_that_is_filled_in_many_times_is_no_set_of_copies():
    forms = pd.Series([f"your order {number} has been sent" for number in range(300)], dtype=str)
    assert near_texts(forms).tolist() == list(range(300))


def test_rows_are_near_copies_only_if_their_other_cells_agree_too():
    amounts = np.random.default_rng(0).normal(size=90)
    texts = [*TEXTS, TEXTS[0][:-1] + "x", TEXTS[1][:-1] + "x"]
    table = pd.DataFrame({"text": texts, "amount": [*amounts, amounts[0], amounts[1] + 3]})
    rows = prepare(from_arrays(table, [*LABELS, 1, 1]), None, 2).manifest.rows
    assert rows.index[rows["duplicate_group"].notna()].tolist() == [0, 90]
    assert rows["copies"][90] == "copy with another label"
