"""The sizes past which an input is refused."""

import shutil
from pathlib import Path

from geld.base.errors import GeldError

MOST_ROWS = 20_000_000
MOST_COLUMNS = 20_000
MOST_CLASSES = 10_000
MOST_PROBABILITIES = 2_000_000_000
"""The limit on rows times classes."""
MOST_TAGS, MOST_TAG_CELLS = 2_000, 200_000_000
"""The limits on the number of different tags, and on rows times tags."""
MOST_PIXELS = 170_000_000
"""An image with more pixels is not decoded, and its row gets a note."""
MOST_CHARACTERS = 5_000_000
"""Of one text. That is some two thousand pages."""
MOST_LINE = 2**24
"""The most characters in a line that is read to find the layout of delimited text."""
MOST_UNPACKED, MOST_RATIO = 2**28, 200
"""A compressed file may unpack to that many bytes, or to that many times its size."""


def check_unpacked(size: int, packed: int) -> None:
    if size > max(MOST_UNPACKED, MOST_RATIO * packed):
        raise GeldError(
            f"unpacks to more than {MOST_RATIO} times its size, which is the limit. If that is "
            "right, save it without compression."
        )


def check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise GeldError(f"more than {limit:,} {what}, which is the limit. Score a part at a time.")


def check_disk(folder: Path, n_rows: int, n_classes: int, n_files: int) -> None:
    """Refuses to start on predictions files that would fill the disk."""
    # Each file holds single precision. Their means and the scores take less than 16 more.
    needed = 4 * n_rows * n_classes * (n_files + 16)
    free = shutil.disk_usage(next(up for up in (folder, *folder.parents) if up.exists())).free
    if needed > free:
        raise GeldError(
            f"the predictions need {needed / 1e9:.1f} GB, but {folder} has {free / 1e9:.1f} GB "
            "free. Choose another --out, or lower --repeats."
        )
