"""Writes the features of a shard of a user's images, or of a data set's stored ones."""

from pathlib import Path
from typing import Any

from geld.base.files import map_array, save_array
from geld.data.embedding import embed_changes, embed_images
from geld.data.readers.images import ImageRef
from geld.pipeline.job import running

with running(globals()) as job:
    files, shard, output = job.input, job.params.shard, job.output
    images: Any = (
        [ImageRef(*each) for each in shard["images"]] if shard else map_array(files.images)
    )
    side, embed = shard and shard["side"], None
    if files.get("backbone"):
        from geld.data.backbone import Backbone

        backbone = Backbone(Path(files.backbone), job.resources.device, job.threads)
        side, embed = backbone.side, backbone.embed
    if embed and files.get("clean"):
        save_array(
            output.features, embed_changes(images, side, embed, *map(map_array, files.clean))
        )
    else:
        embed_images(images, side, embed).save(output.features, output.get("rest"))
