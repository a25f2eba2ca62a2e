"""Writes the features of a shard of a user's images, or of a data set's stored ones."""

from typing import Any

from geld.base.files import map_array, save_array
from geld.data.backbones.embedding import ImageEmbedder
from geld.data.readers.images import ImageRef
from geld.pipeline.job import running

with running(globals()) as job:
    files, shard, output = job.input, job.params.shard, job.output
    images: Any = (
        [ImageRef(*each) for each in shard["images"]] if shard else map_array(files.images)
    )
    if files.get("backbone"):
        hardware = (job.params.device, job.threads)
        embedder = ImageEmbedder.load(files.backbone, *hardware, quantise=bool(shard))
    else:
        embedder = ImageEmbedder(shard["side"])
    if files.get("clean"):
        save_array(output.features, embedder.changes(images, *map(map_array, files.clean)))
    else:
        embedder(images).save(output.features, output.get("rest"))
