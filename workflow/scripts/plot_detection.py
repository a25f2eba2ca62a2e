"""Draws an experiment's figure."""

from typing import TYPE_CHECKING

from geld.figures.detection import detection_figure
from geld.figures.theme import save_figure, theme
from geld.job import logged
from geld.methods import titles
from geld.tables import read_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    methods = snakemake.params.methods
    kinds = {name: settings["kind"] for name, settings in methods.items()}
    with theme():
        figure = detection_figure(read_table(snakemake.input[0]), titles(methods), kinds)
        save_figure(figure, snakemake.output)
