"""Writes a weighting experiment's table and figure. One job does both, as imports dominate."""

from typing import TYPE_CHECKING

from geld.evaluation import over_trials
from geld.figures.theme import save_figure, theme
from geld.figures.weighting import weighting_figure
from geld.files import map_array
from geld.job import logged
from geld.methods import titles
from geld.tables import write_table
from geld.weighting.accuracy import MEASURES, accuracies, weighting_layout

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    params, output = snakemake.params, snakemake.output
    predictions = map(map_array, snakemake.input.predictions)
    results = [
        accuracies({scheme: next(predictions) for scheme in params.schemes}, map_array(labels))
        for labels in snakemake.input.labels
    ]
    summary = over_trials(params.cases, results, MEASURES)
    names = titles(params.methods)
    write_table(output, summary, weighting_layout(summary, names))
    kinds = {name: settings["kind"] for name, settings in params.methods.items()}
    with theme():
        save_figure(weighting_figure(summary, names, kinds), [output.pdf, output.png])
