"""Pretrained sentence encoders from Hugging Face, which turn a text into a vector."""

import json
import re
import shutil
from pathlib import Path

import numpy as np

from geld.base.arrays import Floats
from geld.base.errors import GeldError
from geld.base.files import StrPath, atomic_folder, digest, file_checksum, save_text
from geld.base.settings import Device

DEFAULT_TEXT_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"

# Weights in safetensors, settings and vocabularies only: a download never runs code.
_WANTED = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]
_UNWANTED = ["onnx/*", "openvino/*", ".*"]
_NEEDED = (
    "modules.json",
    "model.safetensors",
    "tokenizer.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
)
_CARD = "geld.json"
_E5 = re.compile(r"(?i)(^|[/-])e5-(small|base|large)(?!.*instruct)")
"""Their makers ask for a prefix in the model's card, and not in its settings."""


def fetch_text_backbone(name: str, revision: str | None, folder: Path) -> None:
    """Copies the model to where jobs without internet can load it."""
    from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]

    source = Path(name) if Path(name).is_dir() else _snapshot(name, revision)
    files = [file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()]
    if not any(file.endswith(".safetensors") for file in files):
        raise GeldError(f"the text backbone '{name}' has no weights in safetensors. Name another.")
    wanted = sorted(filter_repo_objects(files, allow_patterns=_WANTED, ignore_patterns=_UNWANTED))
    revision = source.name
    if Path(name).is_dir():
        revision = digest((file, file_checksum(source / file)) for file in wanted)
    with atomic_folder(folder) as scratch:
        for file in wanted:
            (scratch / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, scratch / file)
        save_text(scratch / _CARD, json.dumps([name, revision]))


def text_facts(folder: StrPath | None) -> dict[str, str | None]:
    """For the summary's `method`. The revision is the hub's commit, or a folder's checksum."""
    name, revision = json.loads(Path(folder, _CARD).read_bytes()) if folder else (None, None)
    return {"text_backbone": name, "text_backbone_revision": revision}


def can_be_fetched(name: str, revision: str | None) -> bool:
    """Whether all of the model is in the Hugging Face cache, after a download if need be."""
    try:
        return is_whole(_snapshot(name, revision))
    except GeldError:
        return False


def _snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import model_info, snapshot_download, try_to_load_from_cache

    cached = None
    try:
        found = try_to_load_from_cache(name, "config.json", revision=revision)
        cached = Path(found).parent if isinstance(found, str) else None
        if cached and is_whole(cached):
            return cached
        # A download alone would wait for minutes on a network that drops requests.
        latest = model_info(name, timeout=10).sha
        # Only a download by the branch's name leaves what the cache is searched by when offline.
        revision = None if revision == latest else revision
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=_WANTED, ignore_patterns=_UNWANTED
            )
        )
    except Exception as error:  # The hub's client lets those of its HTTP library through.
        if cached:
            return cached
        raise GeldError(
            f"the text backbone '{name}' could not be fetched ({_first_line(error)}) Check its "
            "name and the network, or give --text-backbone a local folder or none."
        ) from error


def is_whole(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _NEEDED)


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


class TextBackbone:
    """Pooling, further layers, normalisation and the longest input are the model's own.

    One that defines none of them gives the mean over its tokens.
    """

    def __init__(self, folder: Path, device: Device, threads: int | None = None) -> None:
        import torch
        import transformers
        from sentence_transformers import SentenceTransformer

        from geld.base.hardware.devices import choose_device

        transformers.logging.disable_progress_bar()
        if threads:
            torch.set_num_threads(threads)
        name = str(text_facts(folder)["text_backbone"])
        where = str(choose_device(device))
        try:
            model = SentenceTransformer(str(folder), device=where, local_files_only=True)
            self._model = model.float()
            prompts = {key.lower(): prompt for key, prompt in model.prompts.items()}
            self._prefix = prompts.get("classification") or (
                "query: " if _E5.search(name) else None
            )
            self.embed(["a text"])
        except Exception as error:  # A model of any other kind fails in its own way.
            raise GeldError(
                f"the text backbone '{name}' cannot embed text ({_first_line(error)}). Name a "
                "sentence encoder that needs no code of its own."
            ) from error

    def embed(self, texts: list[str]) -> Floats:
        vectors = self._model.encode(texts, prompt=self._prefix, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)
