"""Writes the page that shows all of a run's figures and tables."""

from pathlib import Path
from typing import TYPE_CHECKING

from geld.exhibits.page import write_page
from geld.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params = snakemake.params
    write_page(Path(snakemake.output[0]), params.name, params.sections, params.left_out)
