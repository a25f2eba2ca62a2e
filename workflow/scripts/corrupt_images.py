"""Writes the images with their noise."""

from typing import TYPE_CHECKING

from geld.files import map_array, save_array
from geld.job import logged
from geld.noise import AnyNoise
from geld.seeds import Seeds
from geld.settings import restore
from geld.truth import Truth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    noise = snakemake.params.noise
    images = restore(AnyNoise, noise["settings"]).corrupt_images(
        map_array(snakemake.input.features),
        Truth.load(snakemake.input.truth).corrupted,
        Seeds(**noise["seeds"]).generator("pixels"),
    )
    save_array(snakemake.output[0], images)
