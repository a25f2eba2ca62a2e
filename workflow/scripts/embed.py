"""Writes the features of a shard of images."""

from pathlib import Path
from typing import TYPE_CHECKING

from geld.files import save_arrays
from geld.inputs.images import ImageRef
from geld.inputs.shards import decode_shard
from geld.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    refs = [ImageRef(*image) for image in snakemake.params.shard["images"]]
    if snakemake.input:
        from geld.backbone import Backbone

        backbone = Backbone(Path(snakemake.input[0]), snakemake.resources.device, snakemake.threads)
        decoded = decode_shard(refs, backbone.side, backbone.embed)
    else:
        decoded = decode_shard(refs, snakemake.params.shard["side"], None)
    save_arrays(snakemake.output[0], vars(decoded))
