"""Augmented images and long texts, scored with the default backbones."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.hidden_errors.copies import with_boilerplate
from benchmarks.hidden_errors.trials import Trial
from benchmarks.measures import f1
from benchmarks.registry import Bench, Rows, Tables
from benchmarks.sets import DataSet, load
from PIL import Image, ImageEnhance, ImageOps

import geld
from geld.base.arrays import Integers
from geld.base.seeds import Seeds

_ORIGINALS, _TRIALS, _RATE = 500, 2, 0.1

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


def _augmented(
    images: list[Image.Image], true: Integers, changes: list[Change], rng: np.random.Generator
) -> Trial:
    plain = DataSet("images", images, true, true).with_random_errors(_RATE, rng)
    views = images + [change(image, rng) for change in changes for image in images]
    count = 1 + len(changes)
    return Trial(
        plain, DataSet("images", views, np.tile(true, count), np.tile(plain.labels, count))
    )


def _photographs(folder: Path, rows: int, rng: np.random.Generator) -> Trial:
    table = pd.read_parquet(folder / "cifar10/train/part-0.parquet").sample(rows, random_state=rng)
    images = [Image.open(io.BytesIO(cell["bytes"])).convert("RGB") for cell in table["image"]]
    changes: list[Change] = [_flip, _crop, _shift, _recolour]
    return _augmented(images, pd.factorize(table["label"])[0], changes, rng)


def _digits(folder: Path, rows: int, rng: np.random.Generator) -> Trial:
    digits = load(folder, "digits").as_matrix()
    pixels, true = digits.features, digits.true
    chosen = 500 + rng.permutation(len(true) - 500)[:rows]  # The constants were set on the first.
    small = (Image.fromarray((15.9 * pixels[row]).astype("u1").reshape(8, 8)) for row in chosen)
    images = [each.resize((32, 32)).convert("RGB") for each in small]
    return _augmented(images, true[chosen], [_shift, _shift, _crop], rng)


def _news(folder: Path, rows: int, rng: np.random.Generator) -> Trial:
    news = load(folder, "noisy-ag-news-test")
    order = rng.permutation(len(news))
    plain = news.take(order[:rows]).with_random_errors(_RATE, rng)
    shared = " ".join(news.features[order[-100:]])
    long = with_boilerplate(plain.features, shared, around=False)
    return Trial(plain, replace(plain, features=long))


_SETS = {
    "CIFAR-10: a flip, a crop, a shift and a change of colour": _photographs,
    "Digits at 32 pixels: two shifts and a crop": _digits,
    "AG News: a long preamble": _news,
}


def measure(bench: Bench) -> Rows:
    for title, plant in _SETS.items():
        for seed in range(1 if bench.quick or plant is _news else _TRIALS):
            trial = plant(
                bench.data, 40 if bench.quick else _ORIGINALS, Seeds(seed).generator(title)
            )
            row = {"Data, and what is added": title}
            for column, data in (("F1 without", trial.plain), ("F1 with", trial.hidden)):
                scores = geld.score(data.features, data.labels, repeats=1, folds=4, seed=seed)
                row[column] = f1(data.wrong, scores["flagged"])
            yield row | {"Rows called copies": 100 * scores["duplicate_group"].notna().mean()}


def tables(rows: pd.DataFrame) -> Tables:
    return {"hidden-pretrained": rows.groupby("Data, and what is added", sort=False).mean()}
