"""MiniLM (Wang et al. 2020) as a sentence encoder: BERT, and the direction of its mean token."""

import json
from itertools import groupby
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from geld.base.arrays import Array, Floats, blocks
from geld.data.backbones.graphs.layers import Graph
from geld.data.backbones.pieces import embed_whole

_TOKENS = 256
"""The number of tokens in a batch."""


class MiniLm:
    def __init__(self, folder: Path, threads: int | None) -> None:
        settings = json.loads((folder / "sentence_bert_config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._longest = settings["max_seq_length"]
        graph = Graph(folder)
        tokens = _tokens(graph)
        for number in range(graph.config["num_hidden_layers"]):
            tokens = _block(graph, tokens, f"encoder.layer.{number}")
        mean = graph.add("ReduceMean", tokens, np.array([1]))
        self._network = graph.finish(graph.add("LpNormalization", mean), np.int64, threads)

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
        batches: list[Array] = []
        for length, alike in groupby((tokens[at] for at in order), len):
            rows = np.array(list(alike), dtype=np.int64)
            batches += [rows[block] for block in blocks(len(rows), -(-_TOKENS // length))]
        return self._network.vectors(batches)[np.argsort(order)]


def _tokens(graph: Graph) -> str:
    words, places, kinds = (
        graph.weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    length = graph.add("Shape", "input", start=1)
    used = graph.add("Slice", places + kinds[0], np.array([0]), length)
    tokens = graph.add("Add", graph.add("Gather", words, "input"), used)
    return graph.norm(tokens, "embeddings.LayerNorm")


def _block(graph: Graph, tokens: str, name: str) -> str:
    def joined(before: str, values: str, part: str) -> str:
        total = graph.add("Add", before, graph.dense(values, f"{name}.{part}.dense"))
        return graph.norm(total, f"{name}.{part}.LayerNorm")

    attended = graph.attention(tokens, tokens, f"{name}.attention.self")
    tokens = joined(tokens, attended, "attention.output")
    wide = graph.gelu(graph.dense(tokens, f"{name}.intermediate.dense"))
    return joined(tokens, wide, "output")
