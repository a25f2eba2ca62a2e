"""Models from the Hugging Face hub: which revision a name stands for, and its files on disk."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from geld.base.errors import GeldError
from geld.base.files import file_stamps, save_text

_SECONDS = 10
"""How long to wait for the hub's first answer. A download alone would wait for minutes."""
UNWANTED = ["onnx/*", "openvino/*", ".*"]


@dataclass(frozen=True)
class ModelFiles:
    """The files that one kind of model is made of."""

    noun: str
    """What messages call such a model."""
    patterns: Sequence[str]
    """The files to download. They hold weights in safetensors and settings, and never code."""
    optional: Sequence[str]
    """Files that change the vectors, and that some models do without. Where one is not on the
    disk, the hub must have said that there is none: it may only be missing from the cache."""
    alternatives: bool = False
    """Whether those files are alternatives, so that one of them is enough."""

    def is_cached(self, name: str, revision: str | None) -> bool:
        """Whether the local cache has all of the model. It asks nothing of the network."""
        from huggingface_hub import try_to_load_from_cache

        folder = _cached_folder(name, revision)
        if folder is None or not any(folder.glob("*.safetensors")):
            return False
        if self.alternatives and any((folder / file).is_file() for file in self.optional):
            return True
        known = (try_to_load_from_cache(name, file, revision=folder.name) for file in self.optional)
        return all(each is not None for each in known)

    def can_be_fetched(self, name: str, revision: str | None = None) -> bool:
        """Whether the model is cached or the hub answers for it. Nothing is downloaded."""
        return self.is_cached(name, revision) or latest_revision(name) is not None

    def folder(self, name: str, revision: str | None) -> Path:
        """The user's own folder, or the model's in the cache, after a download if need be."""
        if Path(name).is_dir():
            return Path(name)
        if self.is_cached(name, revision) and (cached := _cached_folder(name, revision)):
            return cached
        try:
            return self._download(name, revision)
        except Exception as error:  # The hub's client lets those of its HTTP library through.
            raise GeldError(
                f"the {self.noun} '{name}' could not be fetched ({first_line(error)}) "
                + _remedy(name, error)
            ) from error

    def _download(self, name: str, revision: str | None) -> Path:
        from huggingface_hub import model_info, snapshot_download

        published = model_info(name, timeout=_SECONDS)
        if revision not in (None, published.sha):
            published = model_info(name, revision=revision, timeout=_SECONDS)
        else:  # Only a download by the branch's name leaves what the cache is searched by offline.
            revision = None
        wanted = list(self.patterns)
        folder = Path(
            snapshot_download(
                name, revision=revision, allow_patterns=wanted, ignore_patterns=UNWANTED
            )
        )
        listed = {file.rfilename for file in published.siblings or ()}
        for file in self.optional:
            if file in listed and not (folder / file).is_file():
                raise OSError(f"{file} did not arrive.")
            if file not in listed:
                # This is the cache's own way to note a file that a revision does not have.
                with suppress(OSError):
                    save_text(folder.parents[1] / ".no_exist" / folder.name / file, "")
        return folder


def local_revision(name: str) -> str | None:
    """A stamp of a folder's files, or the commit that the cache has for a name on the hub."""
    if Path(name).is_dir():
        return file_stamps(sorted(Path(name).glob("*")))
    folder = _cached_folder(name, None)
    return folder.name if folder else None


def latest_revision(name: str) -> str | None:
    """The hub's newest commit, or None if it does not tell. A download would say why."""
    from huggingface_hub import model_info

    with suppress(Exception):
        return model_info(name, timeout=_SECONDS).sha
    return None


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


def _cached_folder(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # The name cannot be one of the hub's.
        if isinstance(file := try_to_load_from_cache(name, "config.json", revision=revision), str):
            return Path(file).parent
    return None


def _remedy(name: str, error: BaseException) -> str:
    from huggingface_hub.errors import GatedRepoError

    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        return "It is gated: accept its terms on its page, and log in with `hf auth login`."
    if _cached_folder(name, None):
        return "The cache has only a part of it. Run once with a network, or name a local folder."
    return "Check its name and the network, or name a local folder. A private model needs a login."
