"""MiniLM (Wang et al. 2020) as a sentence encoder: BERT, and the direction of its mean token."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from geld.base.arrays import Floats, blocks
from geld.data.backbones.graphs.layers import EightBitGraph, Graph
from geld.data.backbones.pieces import embed_whole

_TOKENS = 256
"""The number of tokens in a batch."""


class MiniLm:
    def __init__(
        self, folder: Path, threads: int | None, kind: type[Graph] = EightBitGraph
    ) -> None:
        settings = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._longest = settings["max_seq_length"]
        graph = kind(folder)
        # Half of all weights are the words' vectors, which building a graph would copy four times.
        self._words, places, kinds = (
            graph.weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        self._places = places + kinds[0]
        tokens = graph.norm("input", "embeddings.LayerNorm")
        for number in range(graph.config["num_hidden_layers"]):
            tokens = _block(graph, tokens, f"encoder.layer.{number}")
        mean = graph.add("ReduceMean", tokens, np.array([1]))
        self._network = graph.finish(graph.add("LpNormalization", mean), np.float32, threads)

    def embed(self, texts: list[str]) -> Floats:
        """The vector of each text, however long."""
        room = self._longest - self._tokenizer.num_special_tokens_to_add(is_pair=False)
        return embed_whole(texts, self._embed_pieces, self._token_starts, room)

    def _token_starts(self, text: str) -> list[int]:
        return [
            start for start, _ in self._tokenizer.encode(text, add_special_tokens=False).offsets
        ]

    def _embed_pieces(self, texts: list[str]) -> Floats:
        """Texts of one length share a batch, which needs no padding."""
        tokens = [self._tokenizer.encode(text).ids[: self._longest] for text in texts]
        order = np.argsort(list(map(len, tokens)), kind="stable")
        batches = self._batches([tokens[at] for at in order])
        return self._network.vectors(batches)[np.argsort(order)]

    def _batches(self, tokens: list[list[int]]) -> Iterator[Floats]:
        """The vectors of the tokens and their positions. The texts come sorted by length."""
        for length, alike in groupby(tokens, len):
            rows = np.array(list(alike))
            for block in blocks(len(rows), -(-_TOKENS // length)):
                yield self._words[rows[block]] + self._places[:length]


def _block(graph: Graph, tokens: str, name: str) -> str:
    def joined(before: str, values: str, part: str) -> str:
        total = graph.add("Add", before, graph.dense(values, f"{name}.{part}.dense"))
        return graph.norm(total, f"{name}.{part}.LayerNorm")

    # Rounding the values would more than double the error, and save only a tenth of the time.
    attended = graph.attention(tokens, tokens, f"{name}.attention.self", exact_values=True)
    tokens = joined(tokens, attended, "attention.output")
    wide = graph.gelu(graph.dense(tokens, f"{name}.intermediate.dense"))
    return joined(tokens, wide, "output")
