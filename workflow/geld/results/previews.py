"""What the report shows of a row."""

from collections.abc import Sequence

import pandas as pd

from geld.inputs.images import ImageRef, load_images
from geld.inputs.samples import Samples
from geld.inputs.text import as_text
from geld.results.ledger import Ledger
from geld.review import Preview

_SIDE = 256


def previews(samples: Samples, ledger: Ledger, rows: Sequence[int]) -> list[Preview]:
    images = {}
    if isinstance(samples.content, list):
        ordered = sorted(set(rows))
        refs = [samples.content[row] for row in ordered]
        for row, image in zip(ordered, load_images(refs, _SIDE // 2), strict=True):
            if not isinstance(image, str):
                image.thumbnail((_SIDE, _SIDE))
                images[row] = image
    cells = pd.DataFrame(index=range(len(rows)))
    if samples.table is not None:
        shown = samples.table.frame.iloc[list(rows)].reset_index(drop=True)
        cells = cells.join(
            pd.DataFrame(
                {
                    name: as_text(column)
                    for name, column in shown.items()
                    if samples.roles.get(str(name)) not in ("id", "label")
                    and not any(isinstance(cell, ImageRef) for cell in column.head(1))
                }
            )
        )
    remarks = ledger.rows["copies"].iloc[list(rows)].tolist()
    return [
        Preview(images.get(row), dict(zip(cells.columns, values, strict=True)), remark)
        for row, values, remark in zip(rows, cells.to_numpy().tolist(), remarks, strict=True)
    ]
