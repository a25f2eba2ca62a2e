"""Writes a backbone's vectors for prepared images."""

from pathlib import Path
from typing import TYPE_CHECKING

from geld.backbone import Backbone
from geld.embedding import embed_changes, embed_images
from geld.files import map_array, save_array
from geld.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    files, images = snakemake.input, map_array(snakemake.input.images)
    backbone = Backbone(Path(files.backbone), snakemake.resources.device, snakemake.threads)
    if files.get("clean"):
        vectors = embed_changes(backbone, images, *map(map_array, files.clean))
    else:
        vectors = embed_images(backbone, images)
    save_array(snakemake.output[0], vectors)
