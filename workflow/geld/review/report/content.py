"""What the report shows of a row."""

from collections.abc import Sequence

from geld.base.text import as_text
from geld.data.ledger import Ledger
from geld.data.readers.images import ImageRef, load_images
from geld.data.samples import Samples
from geld.review.report.previews import Preview

_SIDE = 256


def previews(samples: Samples | None, ledger: Ledger, rows: Sequence[int]) -> list[Preview]:
    images = {}
    if samples and isinstance(samples.content, list):
        ordered = sorted(set(rows))
        refs = [samples.content[row] for row in ordered]
        for row, image in zip(ordered, load_images(refs, _SIDE // 2), strict=True):
            if not isinstance(image, str):
                image.thumbnail((_SIDE, _SIDE))
                images[row] = image
    cells = {}
    if samples and samples.table is not None:
        cells = {
            str(name): as_text(column).tolist()
            for name, column in samples.table.frame.iloc[list(rows)].items()
            if samples.roles.get(str(name)) not in ("id", "label")
            and not (column.dtype == object and isinstance(column.iloc[0], ImageRef))
        }
    remarks = ledger.rows["copies"].iloc[list(rows)].tolist()
    return [
        Preview(images.get(row), dict(zip(cells, values, strict=True)), remark)
        for row, remark, *values in zip(rows, remarks, *cells.values(), strict=True)
    ]
