"""Run from the root of the repository: `python -m benchmarks.training --help`."""

import argparse
from pathlib import Path

import torch
from benchmarks.training.epoch import compare_epochs
from benchmarks.training.recipe import judge_one_fold, score_from_scratch
from benchmarks.training.tuning import compare_tuning

from geld.learners import Convnet, ResNet34
from geld.paper.datasets import ParquetImages
from geld.paper.noise import Cifar10N

LEARNERS = {
    "resnet34": ResNet34(),
    "convnet": Convnet(),
    "small-convnet": Convnet(
        widths=(24, 64, 128), depth=1, stride=2, batch_size=128, learning_rate=0.3
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="The defaults suit a GPU.")
    add = parser.add_argument
    add("--data", type=Path, default=Path("data"), help="holds cifar10/train/*.parquet")
    add("--images", type=int, help="use only this many of CIFAR-10")
    parts = ["epoch", "recipe", "fold", "tuning"]
    add("--only", choices=parts, help="the first two by default; `fold` is one model of the recipe")
    add("--labels", default="random_label1", help="CIFAR-10N's label set, for `tuning`")
    add("--config", type=Path, help="its backbone and its entry fine_tune, as for `geld score`")
    add("--epoch-of", choices=LEARNERS, default="resnet34")
    add("--recipe-of", choices=LEARNERS, default="convnet")
    add("--repeats", type=int, default=5)
    add("--folds", type=int, default=6)
    add("--jobs", type=int, help="on all GPUs at once (default: that of the gpu profile)")
    options = parser.parse_args()
    on_gpu = torch.cuda.is_available()
    print(torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} cores, no GPU")
    source = ParquetImages(path=options.data / "cifar10" / "train", limit=options.images)
    chosen = source.select([])
    data, flags = chosen.train, ["--repeats", str(options.repeats), "--folds", str(options.folds)]
    flags += ["--config", str(options.config)] if options.config else []
    flags += ["--profile", "gpu"] if on_gpu else []
    flags += ["--", "--resources", f"gpu={options.jobs}"] if options.jobs else []
    if options.only == "tuning":
        crowd = Cifar10N(labels=options.labels, path=options.data / "cifar10/CIFAR-10_human.pt")
        compare_tuning(data, chosen.positions, crowd, flags)
    if options.only == "fold":
        judge_one_fold(LEARNERS[options.recipe_of], data, options.folds)
    if options.only in (None, "epoch"):
        compare_epochs(LEARNERS[options.epoch_of], data)
    if options.only in (None, "recipe"):
        score_from_scratch(LEARNERS[options.recipe_of], data, flags)


if __name__ == "__main__":
    main()
