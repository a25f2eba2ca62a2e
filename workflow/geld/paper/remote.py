"""Files that are downloaded unless the config names a local copy."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated

from pydantic import Field

from geld.base.errors import GeldError
from geld.base.files import StrPath
from geld.base.settings import Component, LocalPath

Address = Annotated[str, Field(pattern=r"^https?://\S+$")]
Url = Annotated[Address, Field(exclude=True)]
"""An address is left out of every hash, because the checksum says what the content is."""
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]

RETRIES = 3


class Downloadable(Component):
    """A data set or a noise that reads files from the web, unless it has a local copy."""

    @abstractmethod
    def downloads(self) -> dict[str, str]:
        """The address of each file to fetch, by its checksum, in the order of reading."""


def downloads_of(component: Component | None) -> dict[str, str]:
    return component.downloads() if isinstance(component, Downloadable) else {}


class Remote(Downloadable):
    """A component whose source is a single file."""

    url: Url
    """Where to download the file."""
    sha256: Sha256
    """The checksum that the download must have."""
    path: LocalPath | None = None
    """A local copy, used instead of the download."""

    def downloads(self) -> dict[str, str]:
        return {self.sha256.lower(): self.url} if self.path is None else {}

    def local_files(self) -> dict[str, list[Path]]:
        return {} if self.path is None else {"path": [self.path]}


def download(url: str, sha256: str | None, target: StrPath, retries: int = RETRIES) -> None:
    """Fetches `url`. The target appears only once it is whole and has the checksum, if any."""
    import pooch

    name = Path(target).name
    store = pooch.create(
        path=Path(target).parent,
        base_url="",
        registry={name: None if sha256 is None else f"sha256:{sha256}"},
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
