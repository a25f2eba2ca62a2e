"""Files that are downloaded unless the config names a local copy."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from geld.base.errors import GeldError
from geld.base.files import StrPath
from geld.base.settings import Component, LocalPath

Url = Annotated[str, Field(pattern=r"^https?://\S+$", exclude=True)]
"""An address is left out of every hash, because the checksum says what the content is."""
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]

RETRIES = 3


class Remote(Component):
    url: Url
    """Where to download the file."""
    sha256: Sha256
    """The checksum that the download must have."""
    path: LocalPath | None = None
    """A local copy, used instead of the download."""

    def local_files(self) -> dict[str, list[Path]]:
        return {} if self.path is None else {"path": [self.path]}


def download(url: str, sha256: str, target: StrPath, retries: int = RETRIES) -> None:
    """Fetches `url`. The target appears only once it is whole and has the right checksum."""
    import pooch

    name = Path(target).name
    store = pooch.create(
        path=Path(target).parent,
        base_url="",
        registry={name: f"sha256:{sha256}"},
        urls={name: url},
        retry_if_failed=retries,
    )
    try:
        store.fetch(name)
    except (ValueError, OSError) as error:
        raise GeldError(
            f"{url} could not be downloaded in {retries + 1} attempts: {error}\n"
            "Run again, set 'url' to a mirror, or set 'path' to a local copy."
        ) from error
