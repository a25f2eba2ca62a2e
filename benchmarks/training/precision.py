"""What the default backbone's 8 bits cost, on CIFAR-10N."""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from benchmarks.wrong_labels.cases import embedding_case
from sklearn.metrics import f1_score

import geld
from geld.base.arrays import Floats, Mask
from geld.data.backbones.embedding import embed_images
from geld.data.backbones.runners import DEFAULT_BACKBONE, image_runner
from geld.data.duplicates.search import NEAR_EMBEDDING, equal_rows, near_copies
from geld.data.readers.images import decode
from geld.steps.survey import CPU_SIZES


def _vectors(data: Path, folder: Path, n_rows: int, *, quantise: bool) -> Floats:
    from geld.data.backbones.images import fetch_backbone

    fetch_backbone(DEFAULT_BACKBONE, CPU_SIZES[True], folder)
    runner = image_runner(folder, "cpu", os.cpu_count() or 1, quantise=quantise)
    cells = pq.read_table(data / "cifar10/train", columns=["image"])["image"][:n_rows]
    images = [np.asarray(decode(cell)) for cell in cells.to_pylist()]
    return embed_images(images, runner.image_size, runner.embed, runner.resample).features


def _has_near_copy(vectors: Floats) -> Mask:
    sets = near_copies(vectors, equal_rows(vectors), standardise=False, near=NEAR_EMBEDDING)
    return np.bincount(sets)[sets] > 1


def main() -> None:
    """The stored vectors were resized in another way, so both kinds are made here."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"), help="the folder of data sets")
    parser.add_argument("--rows", type=int, default=50_000)
    options = parser.parse_args()
    data, n_rows = options.data, options.rows
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "backbone")
        both = [_vectors(data, folder, n_rows, quantise=each) for each in (False, True)]
    before, after = map(_has_near_copy, both)
    print(
        f"images with a near copy: {before.sum()} in single precision; ours: {after.sum()}, "
        f"of which {(before & after).sum()} are among those"
    )
    for name in ("aggre", "random1", "worse"):
        case = embedding_case(data, name)
        labels, wrong = case.problem.labels[:n_rows], case.wrong[:n_rows]
        exact, ours = (100 * f1_score(wrong, geld.score(each, labels)["flagged"]) for each in both)
        print(f"{name}: F1 {exact:.2f} in single precision; ours {ours:.2f}")


if __name__ == "__main__":
    main()
