"""Augmented images and long texts under the default backbones, which it downloads.

Run from the root of the repository: `python -m benchmarks.hidden_errors.pretrained --help`.
"""

import argparse
import io
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.hidden_errors.copies import with_boilerplate
from benchmarks.hidden_errors.sets import Base
from benchmarks.hidden_errors.trials import Labelled, Trial, at_random, f1
from PIL import Image, ImageEnhance, ImageOps
from sklearn.datasets import load_digits

import geld
from geld.base.arrays import Integers
from geld.base.seeds import Seeds

Change = Callable[[Image.Image, np.random.Generator], Image.Image]


def _flip(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    return ImageOps.mirror(image)


def _crop(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    size = rng.uniform(0.75, 0.92) * image.width
    left, top = rng.uniform(0, image.width - size, 2)
    return image.resize(image.size, box=(left, top, left + size, top + size))


def _shift(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    right, down = rng.choice([-4, -3, -2, -1, 1, 2, 3, 4], 2).tolist()
    return image.transform(image.size, Image.Transform.AFFINE, (1, 0, right, 0, 1, down))


def _recolour(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(rng.uniform(0.6, 1.4))
    return image


def _labelled(features: object, true: Integers, rng: np.random.Generator) -> Labelled:
    labels = at_random(Base("", "classification", pd.DataFrame(), true), rng, 0.1)
    return Labelled(features, labels, labels != true)


def _augmented(
    images: list[Image.Image], true: Integers, changes: list[Change], rng: np.random.Generator
) -> Trial:
    plain, count = _labelled(images, true, rng), 1 + len(changes)
    views = images + [change(image, rng) for change in changes for image in images]
    return Trial(plain, Labelled(views, np.tile(plain.labels, count), np.tile(plain.wrong, count)))


def _photographs(folder: Path, rows: int, rng: np.random.Generator) -> Trial:
    table = pd.read_parquet(folder / "cifar10/train/part-0.parquet").sample(rows, random_state=rng)
    images = [Image.open(io.BytesIO(cell["bytes"])).convert("RGB") for cell in table["image"]]
    changes: list[Change] = [_flip, _crop, _shift, _recolour]
    return _augmented(images, pd.factorize(table["label"])[0], changes, rng)


def _digits(folder: Path, rows: int, rng: np.random.Generator) -> Trial:
    pixels, true = load_digits(return_X_y=True)
    chosen = 500 + rng.permutation(len(true) - 500)[:rows]  # The constants were set on the first.
    small = (Image.fromarray((15.9 * pixels[row]).astype("u1").reshape(8, 8)) for row in chosen)
    images = [each.resize((32, 32)).convert("RGB") for each in small]
    return _augmented(images, true[chosen], [_shift, _shift, _crop], rng)


def _news(folder: Path, rows: int, rng: np.random.Generator) -> Trial:
    table = pd.read_parquet(folder / "text/noisy-ag-news-test.parquet")
    table = table.sample(rows + 100, random_state=rng)
    texts, shared = table["text"][:rows], " ".join(table["text"][rows:])
    plain = _labelled(texts.tolist(), pd.factorize(table["true_label"][:rows])[0], rng)
    long = with_boilerplate(texts, shared, around=False).tolist()
    return Trial(plain, Labelled(long, plain.labels, plain.wrong))


_SETS = {"photographs": _photographs, "digits": _digits, "news": _news}


def _results(options: argparse.Namespace) -> Iterator[dict[str, object]]:
    for name in options.names or _SETS:
        for seed in range(options.trials):
            trial = _SETS[name](options.data, options.rows, Seeds(seed).generator(name))
            row: dict[str, object] = {"data": name, "seed": seed}
            for column, data in (("F1 plain", trial.plain), ("F1 hidden", trial.hidden)):
                scores = geld.score(data.features, data.labels, repeats=1, folds=4, seed=seed)
                row[column] = f1(scores, data.wrong)
            yield row | {"share with a copy": scores["duplicate_group"].notna().mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("names", nargs="*", help=f"some of {', '.join(_SETS)} (default: all)")
    add("--data", type=Path, required=True, help="the folder of data sets")
    add("--out", type=Path, required=True, help="a CSV file for every trial")
    add("--rows", type=int, default=500, help="the originals of each trial")
    add("--trials", type=int, default=3, help="in each data set")
    options = parser.parse_args()
    if unknown := set(options.names) - set(_SETS):
        parser.error(f"unknown names: {', '.join(sorted(unknown))}")
    results = pd.DataFrame(_results(options))
    options.out.parent.mkdir(parents=True, exist_ok=True)
    results.to_csv(options.out, index=False)
    print(results.drop(columns="seed").groupby("data", sort=False).mean().round(2).to_string())


if __name__ == "__main__":
    main()
