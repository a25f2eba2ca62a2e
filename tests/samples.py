"""Small made-up inputs, and a way to run the workflow on them."""

import io
import pickle
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from geld.data.settings import Score
from geld.data.sources.files import read_samples
from geld.learners.neural.network import Callback

ROOT = Path(__file__).parents[1]


class Watch(Callback):
    """Calls a function with the network after each epoch."""

    def __init__(self, look):
        super().__init__()
        self.look = look

    def after_epoch(self, networks, order):
        self.look(networks[0])


def blobs(n_rows=120, n_classes=3, width=6, spread=0.5, seed=0):
    """Well separated classes, in turn."""
    labels = np.arange(n_rows) % n_classes
    noise = np.random.default_rng(seed).normal(0, spread, (n_rows, width))
    return (4 * np.eye(n_classes, width)[labels] + noise).astype(np.float32), labels


def coloured_images(labels, side=32, seed=0):
    """Noise in which channel `label % 3` is bright."""
    images = np.random.default_rng(seed).integers(1, 100, (len(labels), side, side, 3), np.uint8)
    images[np.arange(len(labels)), :, :, labels % 3] += 150
    return images


def encoded(pixels, format="PNG", **options):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, format, **options)
    return stream.getvalue()


def upstream_pickle(content):
    """A pickle that names NumPy's modules as the published files do."""
    return pickle.dumps(content, protocol=2).replace(b"numpy._core", b"numpy.core")


def tar_gz(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return stream.getvalue()


def cifar_batch(images, labels, key="labels"):
    """Each row is the red plane, then the green, then the blue."""
    planes = [images[..., channel].reshape(len(images), 1024) for channel in range(3)]
    return upstream_pickle({"data": np.hstack(planes), key: labels.tolist()})


def cifar10_archive(images, labels):
    """Upstream's layout. The first five sixths are the training batches, stored out of order."""
    names = [*(f"data_batch_{n}" for n in range(1, 6)), "test_batch"]
    batches = map(cifar_batch, np.split(images, 6), np.split(labels, 6))
    members = dict(reversed(list(zip(names, batches, strict=True))))
    members["batches.meta"] = upstream_pickle({"label_names": ["red", "green", "blue"]})
    members["readme.html"] = b"<html>"
    return tar_gz({f"cifar-10-batches-py/{name}": content for name, content in members.items()})


def write_human_labels(path, **label_sets):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("archive/data.pkl", upstream_pickle(label_sets))
    return path


def write_ava(folder, votes, absent=()):
    """Upstream's layout. Photograph 100 + i has the counts in row i, and a brightness of i."""
    files = {
        f"images/{100 + row}.jpg": encoded(np.full((30, 40, 3), row, np.uint8), "JPEG")
        for row in range(len(votes))
        if row not in absent
    }
    lines = ([row + 1, 100 + row, *counts, 1, 22, 1396] for row, counts in enumerate(votes))
    files["AVA.txt"] = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    return write_files(folder, files)


def write_clothing(folder, texts="annotations/"):
    """Upstream's layout: 24 noisy rows, 6 clean ones with a noisy label too, and 6 to test."""
    labels, keys = np.arange(36) % 3, [f"images/{row % 10}/{row}.jpg" for row in range(36)]
    images = (encoded(image, "JPEG") for image in coloured_images(labels, side=40))
    noisy = (labels + (np.arange(36) % 8 == 0)) % 3
    lines = {
        "noisy_label_kv": [f"{keys[row]} {noisy[row]}" for row in reversed(range(30))],
        "clean_label_kv": [f"{keys[row]} {labels[row]}" for row in range(24, 36)],
        "noisy_train_key_list": keys[:24],
        "clean_train_key_list": keys[24:30],
        "clean_test_key_list": keys[30:],
        "category_names_eng": ["T-Shirt", "Down Coat", "Vest"],
    }
    files = {f"{texts}{name}.txt": "\n".join(each) + "\n" for name, each in lines.items()}
    return write_files(folder, files | dict(zip(keys, images, strict=True)))


def snakemake(folder, config, *arguments, check=True):
    """Runs the real workflow in `folder`, with its results in `folder/results/run`."""
    (folder / "run.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command = [sys.executable, "-m", "snakemake", "--configfile", "run.yaml"]
    command += ["--snakefile", str(ROOT / "Snakefile"), *arguments]
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert not check or done.returncode == 0, done.stdout[-4000:]
    return done


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(path, **flags):
    """The samples that `geld score` sees in `path`."""
    settings = Score(input=path, **flags)
    return read_samples(settings, settings.input)


def tiny_backbone(folder, **changes):
    """An untrained vision transformer, saved as Hugging Face saves them."""
    import torch
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 28}
    Dinov2Model(Dinov2Config(**sizes | changes, initializer_range=0.3)).save_pretrained(folder)
    return folder
