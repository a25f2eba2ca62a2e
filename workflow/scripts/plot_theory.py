"""Draws Figures 1-7, and writes the values of Figure 7."""

from geld.base.seeds import Seeds
from geld.base.theme import save_figure, theme
from geld.paper.figures import focal, trade_off
from geld.paper.theory import findings
from geld.paper.theory.classifier import GAMMAS, draw_wave
from geld.paper.theory.examples import draw_example
from geld.paper.theory.summaries import rounded
from geld.pipeline.job import running

with running(globals()) as job:
    seeds, output = Seeds(job.params.seed), job.output
    first, second = (draw_example(number, job.params.scaling, seeds) for number in (1, 2))
    wave = draw_wave(seeds)
    models = {gamma: wave.train(gamma)[-1] for gamma in GAMMAS}
    table = findings.focal(wave, models, second)
    rounded(table).write(*output.focal)
    with theme():
        save_figure(trade_off.example_figure(first), output.figure_01)
        save_figure(trade_off.schematic_figure(), output.figure_02)
        save_figure(trade_off.regions_figure(second), output.figure_03)
        save_figure(trade_off.fits_figure(second), output.figure_04)
        save_figure(trade_off.partitions_figure(second), output.figure_05)
        save_figure(focal.focal_loss_figure(), output.figure_06)
        save_figure(focal.gamma_figure(wave, models, table), output.figure_07)
