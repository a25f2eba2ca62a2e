"""DINOv2 (Oquab et al. 2023), whose class token is the vector."""

from pathlib import Path

import numpy as np

from geld.base.arrays import Array, Floats, blocks
from geld.base.vision.card import Card
from geld.data.backbones.graphs.layers import EightBitGraph, Graph

_PATCHES = 400
"""The number of patches in a batch. More would not stay in the processor's cache."""


class Dinov2:
    def __init__(
        self, folder: Path, threads: int | None, kind: type[Graph] = EightBitGraph
    ) -> None:
        card, graph = Card.load(folder), kind(folder)
        self.image_size, self.resample = card.image_size, card.pixels.resample
        self._batch = max(_PATCHES // (card.image_size // graph.config["patch_size"]) ** 2, 1)
        tokens, depth = _tokens(graph, card), graph.config["num_hidden_layers"]
        for number in range(depth):
            tokens = _block(graph, tokens, f"encoder.layer.{number}", last=number == depth - 1)
        self._network = graph.finish(graph.norm(tokens, "layernorm"), np.uint8, threads)

    def embed(self, images: Array) -> Floats:
        """The vector of each 8-bit, channels-last image."""
        return self._network.vectors(images[block] for block in blocks(len(images), self._batch))


def _tokens(graph: Graph, card: Card) -> str:
    """The class token and the patches, in single precision."""
    patch, width = graph.config["patch_size"], graph.config["hidden_size"]
    mean, scale = 255 * np.array([card.pixels.mean, card.pixels.deviation], "f4")[..., None, None]
    pixels = graph.add("CastLike", graph.add("Transpose", "input", perm=[0, 3, 1, 2]), mean)
    patches = graph.add(
        "Conv",
        graph.add("Div", graph.add("Sub", pixels, mean), scale),
        *graph.layer("embeddings.patch_embeddings.projection"),
        strides=[patch, patch],
    )
    first, others = np.split(graph.weights["embeddings.position_embeddings"], [1], axis=1)
    own = graph.config["image_size"] // patch
    grid = others.transpose(0, 2, 1).reshape(1, width, own, own)
    shape = np.array([1, width, card.image_size // patch, card.image_size // patch])
    places = graph.add("Resize", grid, "", "", shape, mode="cubic")
    patches = graph.add("Reshape", graph.add("Add", patches, places), np.array([0, width, -1]))
    patches = graph.add("Transpose", patches, perm=[0, 2, 1])
    token = graph.weights["embeddings.cls_token"] + first
    count = graph.add("Concat", graph.add("Shape", "input", end=1), np.array([1, 1]), axis=0)
    return graph.add("Concat", graph.add("Expand", token, count), patches, axis=1)


def _block(graph: Graph, tokens: str, name: str, *, last: bool) -> str:
    queries = normed = graph.norm(tokens, f"{name}.norm1")
    if last:  # Only the class token is read.
        tokens, queries = (graph.add("Gather", t, np.array([0]), axis=1) for t in (tokens, normed))
    first, second = (graph.weights[f"{name}.layer_scale{n}.lambda1"] for n in (1, 2))
    attended = graph.attention(queries, normed, f"{name}.attention.attention")
    tokens = graph.add(
        "Add", tokens, graph.dense(attended, f"{name}.attention.output.dense", first)
    )
    wide = graph.gelu(graph.dense(graph.norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
    return graph.add("Add", tokens, graph.dense(wide, f"{name}.mlp.fc2", second))
