"""The benchmark's inputs. Each writer returns which labels are wrong, and keeps that off disk."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from benchmarks.wrong_labels.cases import embedding_case
from PIL import Image

from geld.base.arrays import Array, Floats, Integers, Mask, blocks
from geld.data.readers.images import decode

_WIDTH = 384
_WRONG_SHARE = 0.1
_TABLE_CLASSES = 5
_PHOTO_SIZE = (500, 375)
"""The usual size of an ImageNet photo."""


def cifar(data: Path, labels: str, n_rows: int) -> tuple[Floats, Integers, Mask]:
    """Standardised embeddings of CIFAR-10, a label set of `wrong_labels`, and its errors."""
    case = embedding_case(data, labels)
    features = case.problem.data.features[:n_rows].astype(np.float32)
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    return features, case.problem.labels[:n_rows], case.wrong[:n_rows]


def write_gaussians(path: Path, n_rows: int, n_classes: int, seed: int) -> Mask:
    """Embeddings that scatter around a centre for each class, in 64 hidden dimensions."""
    rng = np.random.default_rng(seed)
    centres = (0.45 if n_classes <= 100 else 0.7) * rng.standard_normal((n_classes, 64))
    mixing = rng.standard_normal((64, _WIDTH), dtype=np.float32) / 8
    true = rng.permutation(n_rows) % n_classes
    hidden = centres.astype(np.float32)[true] + rng.standard_normal((n_rows, 64), dtype=np.float32)
    features = rng.standard_normal((n_rows, _WIDTH), dtype=np.float32)
    for block in blocks(n_rows, 2**14):
        features[block] = features[block] / 2 + hidden[block] @ mixing
    given = _corrupted(true, n_classes, rng)
    np.savez(path, X=features, y=given)
    return given != true


def write_table(path: Path, n_rows: int, seed: int) -> Mask:
    """A CSV file of 30 mixed columns and a label.

    There are 18 decimals (3 with gaps), 4 counts, 5 categories, a code, a date and free text. The
    class shifts some columns, and sets the spread of others or their product's sign.
    """
    # The classes have a stream of their own, so that they are the same at every size.
    rng, of_classes = np.random.default_rng(seed).spawn(2)
    true = rng.choice(_TABLE_CLASSES, n_rows, p=(0.35, 0.25, 0.2, 0.12, 0.08))
    columns = _numbers(true, rng, of_classes) | _texts(true, rng)
    given = _corrupted(true, _TABLE_CLASSES, rng)
    columns["label"] = _named("class ", given)
    pyarrow.csv.write_csv(pa.table(columns), path)
    return given != true


def _numbers(
    true: Integers, rng: np.random.Generator, of_classes: np.random.Generator
) -> dict[str, Any]:
    values = rng.standard_normal((18, len(true)))
    values[:5] += 0.8 * of_classes.standard_normal((5, _TABLE_CLASSES))[:, true]
    values[5:8] *= of_classes.choice((0.4, 1, 2), (3, _TABLE_CLASSES))[:, true]
    values[8] = np.abs(values[8]) * np.sign(values[9]) * np.where(true % 2, 1, -1)
    values[::4] = np.exp(values[::4])
    columns = {
        f"decimal {n}": pa.array(
            (10 * each).round(4), mask=rng.random(len(true)) < 0.05 * (n % 6 == 1)
        )
        for n, each in enumerate(values)
    }
    rates = (1 + true, 20, 300, 50_000)
    return columns | {f"count {n}": rng.poisson(rate, len(true)) for n, rate in enumerate(rates)}


def _texts(true: Integers, rng: np.random.Generator) -> dict[str, Any]:
    n_rows = len(true)

    def leaning(n_values: int, share: float) -> Integers:
        """Skewed numbers, of which that share is among those that the row's class prefers."""
        drawn = (n_values * rng.random(n_rows) ** 2).astype(int)
        preferred = (drawn // _TABLE_CLASSES * _TABLE_CLASSES + true) % n_values
        return np.where(rng.random(n_rows) < share, preferred, drawn)

    columns = {f"category {n}": _named("kind ", leaning(n, 0.2)) for n in (2, 4, 7, 12, 25)}
    columns["code"] = _named("C-", leaning(5000, 0))
    columns["date"] = pa.array(np.datetime64("2015-01-01") + rng.integers(3650, size=n_rows))
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (3000, 6))
    vocabulary = pa.array(list(map("".join, letters)))
    words = [vocabulary.take(leaning(3000, 0.2)) for _ in range(8)]
    return columns | {"remark": pc.binary_join_element_wise(*words, " ")}


def _named(prefix: str, numbers: Integers) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def _corrupted(true: Integers, n_classes: int, rng: np.random.Generator) -> Integers:
    other = (true + rng.integers(1, n_classes, len(true))) % n_classes
    return np.where(rng.random(len(true)) < _WRONG_SHARE, other, true)


def _tiles(data: Path) -> Array:
    cells = pq.read_table(data / "cifar10/test.parquet", columns=["image"])["image"][:1000]
    return np.stack([decode(cell) for cell in cells.to_pylist()])


def write_small_images(folder: Path, data: Path, count: int) -> list[Path]:
    paths = [folder / f"{number}.png" for number in range(count)]
    for path, tile in zip(paths, _tiles(data), strict=False):
        Image.fromarray(tile).save(path)
    return paths


def write_photos(folder: Path, data: Path, count: int, seed: int) -> list[Path]:
    """JPEG files of a photo's size and detail: mosaics of CIFAR-10 images, enlarged twice."""
    tiles = _tiles(data)
    rng = np.random.default_rng(seed)
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for path in paths:
        mosaic = np.vstack([np.hstack(row) for row in tiles[rng.integers(len(tiles), size=(6, 8))]])
        Image.fromarray(mosaic).resize(_PHOTO_SIZE, Image.Resampling.BICUBIC).save(path, quality=92)
    return paths
