"""Writes the images with their noise."""

from geld.base.files import map_array, save_array
from geld.base.seeds import Seeds
from geld.base.settings import restore
from geld.paper.evaluation.truth import Truth
from geld.paper.noise import AnyNoise
from geld.pipeline.job import running

with running(globals()) as job:
    noise = job.params.noise
    images = restore(AnyNoise, noise["settings"]).corrupt_images(
        map_array(job.input.features),
        Truth.load(job.input.truth).corrupted,
        Seeds(**noise["seeds"]).generator("pixels"),
    )
    save_array(job.output[0], images)
