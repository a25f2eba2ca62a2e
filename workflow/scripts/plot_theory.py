"""Draws Figures 1-7, and writes the values of Figure 7."""

from typing import TYPE_CHECKING

from geld.figures import focal, trade_off
from geld.figures.theme import save_figure, theme
from geld.job import logged
from geld.seeds import Seeds
from geld.theory import findings
from geld.theory.classifier import GAMMAS, draw_wave
from geld.theory.examples import draw_example
from geld.theory.summaries import rounded

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    seeds, output = Seeds(snakemake.params.seed), snakemake.output
    first, second = (draw_example(number, snakemake.params.scaling, seeds) for number in (1, 2))
    wave = draw_wave(seeds)
    models = {gamma: wave.train(gamma)[-1] for gamma in GAMMAS}
    table = findings.focal(wave, models, second)
    rounded(table).write(output.focal)
    with theme():
        save_figure(trade_off.example_figure(first), output.figure_01)
        save_figure(trade_off.schematic_figure(), output.figure_02)
        save_figure(trade_off.regions_figure(second), output.figure_03)
        save_figure(trade_off.fits_figure(second), output.figure_04)
        save_figure(trade_off.partitions_figure(second), output.figure_05)
        save_figure(focal.focal_loss_figure(), output.figure_06)
        save_figure(focal.gamma_figure(wave, models, table), output.figure_07)
