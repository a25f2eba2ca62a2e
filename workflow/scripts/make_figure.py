"""Draws an experiment's figure."""

from typing import TYPE_CHECKING

from geld.exhibits import make_figure
from geld.exhibits.study import Study
from geld.figures.theme import save_figure, theme
from geld.job import logged

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]), theme():
    figure = make_figure(Study.restore(snakemake.params.study))
    save_figure(figure, snakemake.output, snakemake.params.caption)
