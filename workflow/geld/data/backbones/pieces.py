"""A text that is longer than a sentence encoder reads is embedded in pieces, which are pooled."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from geld.base.arrays import Floats

TokenStarts = Callable[[str], list[int]]
"""Gives the position in a text at which each of its tokens starts."""

_SENTENCE_ENDS = ".!?\n\u3002\uff01\uff1f"


def embed_whole(
    texts: list[str], embed: Callable[[list[str]], Floats], token_starts: TokenStarts, room: int
) -> Floats:
    """A vector for each text, however long. `embed` reads at most `room` tokens of one.

    It is the mean of the vectors of its pieces, weighted by their tokens, and scaled back to their
    mean length. A piece that many texts share, such as a preamble, is embedded once.
    """
    split = [list(_pieces(text, token_starts, room)) for text in texts]
    if all(len(pieces) == 1 for pieces in split):
        return embed(texts)
    distinct = list(dict.fromkeys(piece for piece, _ in chain.from_iterable(split)))
    vectors = dict(zip(distinct, embed(distinct), strict=True))

    def pooled(pieces: list[tuple[str, int]]) -> Floats:
        own, sizes = np.array([vectors[piece] for piece, _ in pieces]), [n for _, n in pieces]
        mean: Floats = np.average(own, axis=0, weights=sizes)
        length = np.average(np.linalg.norm(own, axis=1), weights=sizes)
        mean *= length / max(float(np.linalg.norm(mean)), 1e-12)
        return mean

    return np.array(
        [pooled(pieces) if len(pieces) > 1 else vectors[pieces[0][0]] for pieces in split],
        dtype=np.float32,
    )


def _pieces(text: str, token_starts: TokenStarts, room: int) -> Iterator[tuple[str, int]]:
    """Consecutive parts that make up the text, each with its number of tokens."""
    starts = token_starts(text)
    first, position = 0, 0
    while len(starts) - first > room:
        end = _best_cut(text, starts, range(first + room, first + room // 2, -1))
        yield text[position : starts[end]], end - first
        first, position = end, starts[end]
    yield text[position:], len(starts) - first


def _best_cut(text: str, starts: list[int], tokens: range) -> int:
    """The first of these tokens that begins a sentence, or else a word, or else the first."""
    after_space = None
    for token in tokens:
        # Some tokenisers count a space to the token after it, and others to none.
        before = text[starts[token - 1] : starts[token]]
        own = text[starts[token] : starts[token] + 1]
        spaced = before[-1:].isspace() or own.isspace()
        if before.rstrip(" ").endswith(tuple(_SENTENCE_ENDS)) and (spaced or not own.isascii()):
            return token
        if spaced and after_space is None:
            after_space = token
    return tokens[0] if after_space is None else after_space
