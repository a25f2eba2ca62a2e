"""A text is read to its end, by its words and by a sentence encoder."""

import numpy as np
import pandas as pd
import pytest

import geld
from geld.base.errors import GeldError
from geld.data.backbones.graphs.texts import MiniLm
from geld.data.backbones.pieces import embed_whole
from geld.data.backbones.prose import Prose
from geld.data.backbones.texts import TextBackbone, fetch_text_backbone
from geld.data.duplicates.near_texts import near_texts
from geld.data.encoders import cells
from geld.data.encoders.table import TableEncoder
from geld.data.encoders.term_counts import TermCounter, term_counts
from geld.data.sources.python import from_arrays
from texts import FILLERS, sentences, tiny_text_backbone


def filler(characters, seed=0):
    return " ".join(np.random.default_rng(seed).choice(FILLERS, characters // 4))


@pytest.fixture(scope="module")
def encoder_folder(tmp_path_factory):
    """Of a sentence encoder that reads ten words at a time."""
    root = tmp_path_factory.mktemp("encoder")
    fetch_text_backbone(str(tiny_text_backbone(root / "bert")), None, root / "fetched")
    return root / "fetched"


@pytest.mark.parametrize(("before", "after"), [(6000, 0), (3000, 3000), (20_000, 500)])
def test_wrong_labels_are_found_wherever_the_texts_differ(before, after):
    truth = np.arange(150) % 3
    given = np.where(np.arange(150) < 10, (truth + 1) % 3, truth)
    bodies = map(" ".join, zip(*(sentences(truth, seed) for seed in range(3)), strict=True))
    texts = [f"{filler(before)} {body} {filler(after, 1)}" for body in bodies]
    scores = geld.score(texts, given, backbone="none", repeats=1, folds=3)
    assert scores.index[scores["flagged"]].tolist() == list(range(10))
    assert near_texts(pd.Series(texts, dtype=str)).tolist() == list(range(150))


@pytest.mark.parametrize("layout", ["{0} {2}", "{2} {1}", "{0} {2} {1}"])
@pytest.mark.parametrize("by_word", [True, False])
def test_text_that_all_rows_share_is_not_counted(layout, by_word):
    bodies = pd.Series(sentences(np.arange(90) % 3), dtype=str)
    shared = " ".join(sentences([0, 1, 2] * 20, seed=1)), filler(900)
    texts = bodies.map(lambda body: layout.format(*shared, body))
    counter, counts = TermCounter.fit(texts, by_word=by_word)
    expected = term_counts(bodies, by_word=by_word)
    # A few runs, such as a space and a vowel, are in every body too.
    assert abs(counts - expected).sum() <= (0 if by_word else 0.05 * expected.sum())
    assert (counter(texts[:5]) != counts[:5]).nnz == 0


def test_new_rows_are_read_to_their_end_too():
    frame = pd.DataFrame({"text": [f"{filler(8000)} {each}" for each in sentences([0, 1, 2] * 20)]})
    encoder, columns = TableEncoder.fit(frame)
    values, terms = encoder.transform(frame)
    np.testing.assert_allclose(values, columns["text"].values, atol=1e-5)
    assert len(np.unique(terms.toarray(), axis=0)) == frame["text"].nunique()


@pytest.mark.parametrize("room", [2, 7, 50])
@pytest.mark.parametrize("joint", [" ", ". ", "\n", ""])
def test_the_pieces_make_up_the_text_and_each_fits(room, joint):
    text, seen = joint.join(f"{number:03}" for number in range(200)), []

    def starts(text):
        return list(range(0, len(text), 3 + len(joint)))

    def embed(pieces):
        seen.extend(pieces)
        return np.ones((len(pieces), 2))

    np.testing.assert_allclose(embed_whole([text, text], embed, starts, room), 1)
    assert "".join(seen) == text
    assert max(len(starts(piece)) for piece in seen) == room


def test_pieces_end_with_sentences_and_count_by_their_tokens():
    vectors = {"a b c. ": [1, 0], "d e f g": [0, 1], "short": [3, 4]}
    found = embed_whole(
        ["a b c. d e f g", "short"],
        lambda pieces: np.array([vectors[piece] for piece in pieces]),
        lambda text: [at for at in range(len(text)) if at == 0 or text[at - 1] == " "],
        4,
    )
    np.testing.assert_allclose(found, [[0.6, 0.8], [3, 4]], rtol=1e-6)


@pytest.mark.parametrize("runner", [lambda f: MiniLm(f, 1), lambda f: TextBackbone(f, "cpu")])
def test_a_sentence_encoder_reads_every_word_of_a_long_text(encoder_folder, runner):
    words = filler(180).split()
    changed = [" ".join([*words[:at], "cata", *words[at + 1 :]]) for at in range(len(words))]
    whole, *others = runner(encoder_folder).embed([" ".join(words), *changed])
    assert np.abs(others - whole).max(axis=1).min() > 1e-4
    assert np.linalg.norm(whole) == pytest.approx(1, abs=1e-5)


def test_a_very_long_text_leaves_no_shard_empty():
    assert all(Prose("net", ["text"], ["a b c", "d e f " * 500_000]).shards())


def test_long_texts_are_near_copies_by_all_of_their_characters():
    start, ends = filler(8000), [filler(4000, seed) for seed in (1, 2)]
    texts = [start + ends[0], start + ends[1], f"{start}x{ends[1]}"]
    assert near_texts(pd.Series(texts, dtype=str)).tolist() == [0, 1, 1]


def test_a_text_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(cells, "MOST_CHARACTERS", 1000)
    texts = [*sentences([0, 1, 2] * 20), "Chapter one " + filler(1200)]
    with pytest.raises(GeldError, match=r"1,211 characters, which begins 'Chapter one .* 1,000\."):
        geld.score(texts, np.arange(61) % 3, backbone="none")
    with pytest.raises(GeldError, match="the limit is 1,000"):
        Prose.of([from_arrays(texts, np.arange(61) % 3)], "maker/net")
