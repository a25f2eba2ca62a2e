"""Fetches one file."""

from typing import TYPE_CHECKING

from geld.job import logged
from geld.remote import download

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    download(snakemake.params.url, snakemake.wildcards.sha256, snakemake.output[0])
