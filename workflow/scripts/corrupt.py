"""Writes the given labels, and the truth about them."""

from typing import TYPE_CHECKING

from geld.files import save_array
from geld.job import logged
from geld.noise import AnyNoise
from geld.prepared import Rows
from geld.seeds import Seeds
from geld.settings import restore
from geld.truth import Truth

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    noise = snakemake.params.noise
    labels, truth = restore(AnyNoise, noise["settings"]).inject(
        Truth.load(snakemake.input.clean),
        len(Rows.load(snakemake.input.rows).classes),
        Seeds(**noise["seeds"]).generator("noise"),
        list(snakemake.input.files),
    )
    save_array(snakemake.output.labels, labels)
    truth.save(snakemake.output.truth)
