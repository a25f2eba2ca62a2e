"""Pretrained sentence encoders from Hugging Face, which turn a text into a vector."""

import json
import re
import shutil
from pathlib import Path

import numpy as np

from geld.base.arrays import Floats
from geld.base.errors import GeldError
from geld.base.files import StrPath, atomic_folder, digest, file_checksum, save_text
from geld.base.hardware.devices import choose_device
from geld.base.settings import Device
from geld.data.backbones.hub import UNWANTED, ModelFiles, first_line
from geld.data.backbones.pieces import embed_whole

DEFAULT_TEXT_BACKBONE = "sentence-transformers/all-MiniLM-L6-v2"

TEXT_FILES = ModelFiles(
    "text backbone",
    patterns=("*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"),
    optional=(
        "modules.json",
        "1_Pooling/config.json",
        "sentence_bert_config.json",
        "config_sentence_transformers.json",
        "tokenizer.json",
        "tokenizer_config.json",
    ),
)
_CARD = "geld.json"
_E5 = re.compile(r"(?i)(^|[/-])e5-(small|base|large)(?!.*instruct)")
"""Their makers ask for a prefix in the model's card, and not in its settings."""


def fetch_text_backbone(name: str, revision: str | None, folder: Path) -> None:
    """Copies the model to where jobs without internet can load it."""
    from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]

    source = TEXT_FILES.folder(name, revision)
    files = [file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()]
    if not any(file.endswith(".safetensors") for file in files):
        raise GeldError(f"the text backbone '{name}' has no weights in safetensors. Name another.")
    wanted = sorted(
        filter_repo_objects(
            files, allow_patterns=list(TEXT_FILES.patterns), ignore_patterns=UNWANTED
        )
    )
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


class TextBackbone:
    """A sentence encoder run by PyTorch, with its own pooling, normalisation and longest input.

    A model that defines none of them gives the mean over its tokens.
    """

    def __init__(self, folder: Path, device: Device, threads: int | None = None) -> None:
        import torch
        import transformers
        from sentence_transformers import SentenceTransformer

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
                f"the text backbone '{name}' cannot embed text ({first_line(error)}). Name a "
                "sentence encoder that needs no code of its own."
            ) from error

    def embed(self, texts: list[str]) -> Floats:
        """The vector of each text, however long."""
        tokenizer, longest = self._model.tokenizer, self._model.max_seq_length
        # Static embeddings have no longest input, and only a fast tokeniser tells where tokens are.
        if not (longest and longest < np.inf and getattr(tokenizer, "is_fast", False)):
            return self._embed_pieces(texts)

        def token_starts(text: str) -> list[int]:
            tokens = tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
            return [start for start, _ in tokens["offset_mapping"]]

        prompt = self._prefix or self._model.prompts.get(self._model.default_prompt_name or "", "")
        room = longest - len(tokenizer(prompt)["input_ids"])
        return embed_whole(texts, self._embed_pieces, token_starts, max(room, 2))

    def _embed_pieces(self, texts: list[str]) -> Floats:
        vectors = self._model.encode(texts, prompt=self._prefix, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)
