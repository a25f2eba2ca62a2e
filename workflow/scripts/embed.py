"""Writes the features of a shard of a user's images, or of a data set's stored ones."""

from pathlib import Path
from typing import Any

from geld.base.files import map_array, save_array
from geld.base.vision.card import Pixels
from geld.data.backbones.embedding import embed_changes, embed_images
from geld.data.backbones.runners import image_runner
from geld.data.readers.images import ImageRef
from geld.pipeline.job import running

with running(globals()) as job:
    files, shard, output = job.input, job.params.shard, job.output
    images: Any = (
        [ImageRef(*each) for each in shard["images"]] if shard else map_array(files.images)
    )
    side, embed, resample = shard and shard["side"], None, Pixels.resample
    if files.get("backbone"):
        folder, device = Path(files.backbone), job.resources.device
        backbone = image_runner(folder, device, job.threads, quantise=bool(shard))
        side, embed, resample = backbone.image_size, backbone.embed, backbone.resample
    if embed and files.get("clean"):
        earlier, vectors = map(map_array, files.clean)
        save_array(output.features, embed_changes(images, side, embed, earlier, vectors, resample))
    else:
        embed_images(images, side, embed, resample).save(output.features, output.get("rest"))
