"""Writes a backbone, with the side that it is to see."""

from pathlib import Path
from typing import TYPE_CHECKING

from geld.backbone import choose_side, fetch_backbone
from geld.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    wanted = snakemake.params.backbone
    side = wanted["side"] or choose_side(
        small_images=wanted["small_images"], device=snakemake.resources.device
    )
    fetch_backbone(wanted["name"], side, Path(snakemake.output[0]))
