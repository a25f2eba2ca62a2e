"""Writes an experiment's table."""

from typing import TYPE_CHECKING

from geld.exhibits import make_table
from geld.exhibits.study import Study
from geld.files import save_text
from geld.job import logged
from geld.tables import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    study = Study.restore(snakemake.params.study)
    table = make_table(study)
    write_table(snakemake.output, *table, snakemake.params.caption)
    save_text(snakemake.output.html, table.readable.to_html(index=False, border=0, escape=True))
